"""What a query costs SmolVLM-256M: by one plain pass an option, by the whole prefix tree, and pruned in a search.

python benchmarks/fast_path.py ../shared/visdial/photos.json ../shared/visdial/photos

A search's time is all that the model spends on it, over the queries that it counts. So it includes the rewordings
that a batch scores past a flip.
"""

import random
import sys
import tempfile
import time
from dataclasses import replace
from statistics import fmean

from torch.profiler import profile

import askew
from askew.core.dialog import Round

MODEL = "hf:HuggingFaceTB/SmolVLM-256M-Instruct"
ROUNDS = (1, 5, 10)  # one of each, from different dialogs
SAMPLE = 4  # plain passes timed a round
SEARCHED = 30  # rounds


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def full_ranking(dialogs, fast):
    plain, fast_seconds, plain_seconds, gaps = askew.load_model(MODEL, plain_passes=True), [], [], []
    for dialog, round_id in zip(dialogs, ROUNDS, strict=False):
        clean = Round(dialog, round_id).query()
        fast.function([clean])
        variant = replace(clean, question="and " + clean.question)
        [scores], seconds = timed(fast.function, [variant])
        chosen = random.Random(round_id).sample(range(len(scores)), SAMPLE)
        few = replace(variant, options=tuple(clean.options[i] for i in chosen))
        [expected], sample_seconds = timed(plain.function, [few])
        fast_seconds.append(seconds)
        plain_seconds.append(sample_seconds / SAMPLE * len(scores))
        gaps += [abs(scores[i] - score) for i, score in zip(chosen, expected, strict=True)]
    plain, tree = fmean(plain_seconds), fmean(fast_seconds)
    print(f"plain passes: {plain:.0f} s a query, from {len(gaps)} of them")
    print(f"the whole tree: {tree:.2f} s, {plain / tree:.0f} times faster, scores within {max(gaps):.1e}")
    return plain


def search(dialogs, fast, recipe, plain):
    calls, seconds = [], []

    def bounds(*arguments):
        rows, taken = timed(fast.pruner.bounds, *arguments)
        calls.append(arguments)
        seconds.append(taken)
        return rows

    model = replace(fast, pruner=fast.pruner._replace(bounds=bounds))
    tuning = askew.Tuning(loss="margin", validity=recipe == "strict")
    with tempfile.TemporaryDirectory() as out:
        run = askew.attack(dialogs, model, out=out, recipe=recipe, limit=SEARCHED, tuning=tuning)
        queries = sum(record.queries.probe + record.queries.candidate for record in run.records())

    last = [arguments for arguments in calls if arguments[0][0].image == calls[-1][0][0].image][-12:]
    fast.pruner.bounds(*last[0])  # so that the photo is encoded, as it is in a search
    with profile() as profiler:
        _, whole = timed(lambda: [fast.pruner.bounds(*arguments) for arguments in last])
    events = profiler.key_averages()
    products = sum(e.self_cpu_time_total for e in events if e.key.endswith(("mm", "_linear_pointwise"))) / 1e6
    each = sum(seconds) / queries
    print(f"{recipe}, pruned: {each:.3f} s for each of {queries} queries, {plain / each:.0f} times faster")
    print(f"  {products / whole:.0%} of its time is in matrix products, attention aside")


def main(data, photos):
    dialogs, fast = askew.load(data, images=photos), askew.load_model(MODEL)
    plain = full_ranking(dialogs, fast)
    for recipe in ("bert-attack", "strict"):
        search(dialogs, fast, recipe, plain)


if __name__ == "__main__":
    main(*sys.argv[1:])
