"""How many one-sentence questions get a `form`, what that costs, and a random draw of the rewordings to read.

python benchmarks/form_coverage.py QUESTIONS.txt [--draw 100]     # a question a line
"""

import argparse
import random
import time
from pathlib import Path

from askew.core.dialog import Query
from askew.core.text import Utterance


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--draw", type=int, default=0, help="how many rewordings to print")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    started = time.process_time()
    from askew.english.sentences import parts  # imported here so that loading is timed
    from askew.rewording.families.form import Form

    lines = options.questions.read_text(encoding="utf-8").splitlines()
    texts = [text for text in lines if len(parts(text).sentences) == 1]
    found = Form().propose([(Utterance("question", None, text), Query(None, None, "", (), text, ())) for text in texts])
    seconds = time.process_time() - started

    rules = [{rewording.rule for rewording in some} for some in found]
    deeper = [{rule for rule in some if not rule.startswith("lead-in")} for some in rules]
    print(f"{len(texts)} questions of one sentence, in {seconds:.1f} CPU seconds with loading")
    print(f"get a form: {sum(map(bool, rules)) / len(texts):.0%}")
    print(f"the same without lead-in-colon: {sum(bool(some - {'lead-in-colon'}) for some in rules) / len(texts):.0%}")
    print(f"more than a lead-in: {sum(map(bool, deeper)) / len(texts):.0%}")
    print(f"the same without topic-first: {sum(bool(some - {'topic-first'}) for some in deeper) / len(texts):.0%}")
    rewordings = [rewording for some in found for rewording in some]
    for rewording in random.Random(options.seed).sample(rewordings, min(options.draw, len(rewordings))):
        print(rewording.rule, rewording.original.text, rewording.text, sep="\t")


if __name__ == "__main__":
    main()
