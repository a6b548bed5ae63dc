"""The fast path against one plain pass an option: the same scores, and how much sooner.

python benchmarks/fast_path.py ../shared/visdial/photos.json ../shared/visdial/photos
"""

import random
import sys
import time
from dataclasses import replace
from statistics import fmean

import askew
from askew.dialog import Round

MODEL = "hf:HuggingFaceTB/SmolVLM-256M-Instruct"
ROUNDS = (1, 5, 10)  # one of each, from different dialogs
SAMPLE = 6  # plain passes timed a round


def timed(model, query):
    start = time.perf_counter()
    return model.function([query])[0], time.perf_counter() - start


def main(data, photos):
    fast, plain = askew.load_model(MODEL), askew.load_model(MODEL, plain_passes=True)
    fast_seconds, plain_seconds, gaps = [], [], []
    for dialog, round_id in zip(askew.load(data, images=photos), ROUNDS, strict=False):
        clean = Round(dialog, round_id).query()
        timed(fast, clean)
        variant = replace(clean, question="and " + clean.question)
        scores, seconds = timed(fast, variant)
        chosen = random.Random(round_id).sample(range(len(scores)), SAMPLE)
        expected, sample_seconds = timed(plain, replace(variant, options=tuple(clean.options[i] for i in chosen)))
        fast_seconds.append(seconds)
        plain_seconds.append(sample_seconds / SAMPLE * len(scores))
        gaps += [abs(scores[i] - score) for i, score in zip(chosen, expected, strict=True)]
    print(f"a question variant: {fmean(fast_seconds):.2f} s fast, {fmean(plain_seconds):.0f} s plain")
    print(f"ratio {sum(plain_seconds) / sum(fast_seconds):.0f}; largest gap in {len(gaps)} scores {max(gaps):.1e}")


if __name__ == "__main__":
    main(*sys.argv[1:])
