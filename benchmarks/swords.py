"""The validity check against people's judgements in SWORDS (Lee et al. 2021), which it was not fitted on.

python benchmarks/swords.py ../shared/validity/swords-v1.1_dev.json.gz [SAMPLE]

The people were asked whether they would use a substitute, which is not quite whether it means the same.
"""

import gzip
import json
import random
import sys

import numpy as np
from sklearn.metrics import roc_auc_score

import askew
from askew.core.settings import CHECK_CONFIDENCE, FLIP_CONFIDENCE
from askew.english.forms import article, inflect, readings
from askew.english.tagging import load_tagger


def edit(context, target, substitute):
    """SWORDS gives lemmas, so each is put into the target's inflection first."""
    start, end = target["offset"], target["offset"] + len(target["target"])
    roles = dict(readings(target["target"].lower(), load_tagger().tag_before(context, end)))
    if target["pos"] in roles:
        substitute = inflect(substitute, target["pos"], roles[target["pos"]]) or substitute
    lead, _, last = context[:start].rstrip().rpartition(" ")
    lead = f"{lead} {article(substitute)} " if last in ("a", "an") else context[:start]
    return context, lead + substitute + context[end:]


def main(path, sample="2000"):
    with gzip.open(path) as file:
        data = json.load(file)
    pairs, shares = [], []
    for name in random.Random(0).sample(sorted(data["substitutes"]), int(sample)):
        entry, votes = data["substitutes"][name], data["substitute_labels"][name]
        target = data["targets"][entry["target_id"]]
        pairs.append(edit(data["contexts"][target["context_id"]]["context"], target, entry["substitute"]))
        shares.append(votes.count("TRUE") / max(1, len(votes) - votes.count("UNSURE")))
    confidence, shares = np.array([judgement.confidence for judgement in askew.check(pairs)]), np.array(shares)
    for name, truth in (("most people would use", shares > 0.5), ("somebody would use", shares > 0)):
        print(f"{name} it: {truth.sum()} of {len(truth)}; AUC {roc_auc_score(truth, confidence):.2f}")
        for threshold in (CHECK_CONFIDENCE, FLIP_CONFIDENCE):
            passed = confidence >= threshold
            precision, recall = truth[passed].mean(), passed[truth].mean()
            print(f"  at {threshold}: precision {precision:.2f} of {passed.sum()}, recall {recall:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
