"""The validity check against people's judgements in SWORDS (Lee et al. 2021), which it was not fitted on.

python benchmarks/swords.py ../shared/validity/swords-v1.1_dev.json.gz [SAMPLE]

The people were asked whether they would use a substitute, which is not quite whether it means the same.
"""

import gzip
import json
import random
import sys

import numpy as np

import askew
from askew.core.settings import CHECK_CONFIDENCE
from askew.english.forms import article, inflect, readings
from askew.english.tagging import load_tagger
from askew.validity.checker import load_checker


def edit(context, target, substitute):
    """SWORDS gives lemmas, so each is put into the target's inflection first."""
    start, end = target["offset"], target["offset"] + len(target["target"])
    roles = dict(readings(target["target"].lower(), load_tagger().tag_before(context, end)))
    if target["pos"] in roles:
        substitute = inflect(substitute, target["pos"], roles[target["pos"]]) or substitute
    lead, _, last = context[:start].rstrip().rpartition(" ")
    lead = f"{lead} {article(substitute)} " if last in ("a", "an") else context[:start]
    return context, lead + substitute + context[end:]


def main(path, sample="1500"):
    with gzip.open(path) as file:
        data = json.load(file)
    pairs, shares = [], []
    for name in random.Random(0).sample(sorted(data["substitutes"]), int(sample)):
        entry, votes = data["substitutes"][name], data["substitute_labels"][name]
        target = data["targets"][entry["target_id"]]
        pairs.append(edit(data["contexts"][target["context_id"]]["context"], target, entry["substitute"]))
        shares.append(votes.count("TRUE") / max(1, len(votes) - votes.count("UNSURE")))
    shares = np.array(shares)
    checks = {
        "The word check of attacks": load_checker("auto").judge(pairs, CHECK_CONFIDENCE),
        "askew check, which reads a phrase in a word's place as a rewrite": askew.check(pairs),
    }
    for name, judgements in checks.items():
        passed = np.array([judgement.valid for judgement in judgements])
        print(f"{name}: {passed.sum()} of {len(pairs)} pass")
        for who, truth in (("Most people", shares > 0.5), ("Somebody", shares > 0)):
            print(f"  {who} would use {truth[passed].sum()} of those, and {truth.sum()} of all")


if __name__ == "__main__":
    main(*sys.argv[1:])
