"""Where the time of an audit with written answers goes, on SmolVLM-256M and from an empty cache.

python benchmarks/audit_time.py ../shared OUT [ROUNDS]

It is the audit of `askew audit photos.json --answers free --limit 190`, and leaves that run in OUT. The times of the
suite and of the judge include loading their networks.
"""

import os
import resource
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace

import askew
from askew.engine.audit import SuiteSource
from askew.grading.judges import Judge

seconds = Counter()


def timed(part, function):
    def call(*arguments):
        started = time.perf_counter()
        try:
            return function(*arguments)
        finally:
            seconds[part] += time.perf_counter() - started

    return call


def main(shared, out, rounds="190"):
    started = time.perf_counter()
    dialogs = askew.load(f"{shared}/visdial/photos.json", images=f"{shared}/visdial/photos")
    model = timed("loading the model", askew.load_model)("hf:HuggingFaceTB/SmolVLM-256M-Instruct")
    SuiteSource.suite, Judge.grade = timed("the suite", SuiteSource.suite), timed("the judge", Judge.grade)
    model = replace(model, function=timed("the model", model.function))
    askew.audit(dialogs, model, out=out, answers="free", limit=int(rounds))
    whole = time.perf_counter() - started
    for part, spent in (*seconds.most_common(), ("all", whole)):
        print(f"{part}: {spent:.0f} s, {spent / whole:.1%}")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.2f} GB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["ASKEW_CACHE"]:
        main(*sys.argv[1:])
