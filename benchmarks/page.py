"""What the page of a large audit costs to write, to open and to filter.

python benchmarks/page.py [ROUNDS]    a tenth of that, and then 5,000 by default; needs playwright and Chromium

The audits are made up: a photo of noise for each dialog of 10 rounds, and 16 rewordings of each round.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FAMILIES = ("form", "manner", "case", "typo")
MODEL = """
from zlib import crc32

def answer(queries):
    return [
        f"{'No' if crc32(q.question.encode()) % 12 == 0 else 'Yes'}, going by what is near {q.question.split()[2]}."
        for q in queries
    ]
"""


def write_inputs(folder, rounds):
    from PIL import Image

    rows, suite, chance = [], [], random.Random(0)
    for dialog in range(rounds // 10):
        Image.frombytes("RGB", (32, 24), chance.randbytes(32 * 24 * 3)).resize((512, 384)).save(
            folder / f"{dialog}.jpg"
        )
        for turn in range(1, 11):
            question = f"is box {dialog}-{turn} on the table by the window"
            rows.append({"dialog_id": dialog, "image": f"{dialog}.jpg", "question": question, "answer": "yes"})
            place = {"askew_format": 1, "image_id": dialog, "round_id": turn, "original": question}
            for n in range(16):
                suite.append(place | {"family": FAMILIES[n % 4], "rule": f"r{n}", "edited": f"{question}, take {n}"})
    for name, lines in (("data.jsonl", rows), ("suite.jsonl", suite)):
        (folder / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
    (folder / "model.py").write_text(MODEL)


def measured(folder, *arguments):
    """A Python process's CPU seconds, and its peak memory in MB."""
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def in_browser(path):
    from playwright.sync_api import sync_playwright

    # Reading a height makes the browser lay the page out, so that this is counted too.
    change = """([name, value]) => {
        const form = document.getElementById("filters"), began = performance.now();
        form.elements[name].value = value;
        form.dispatchEvent(new Event("input"));
        document.body.offsetHeight;
        return [performance.now() - began, document.getElementById("count").textContent];
    }"""
    with sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        page = playwright.chromium.launch(executable_path=program, args=quiet).new_page()
        began = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector("article")
        print(f"  opens in {time.perf_counter() - began:.2f} s: {page.inner_text('#count')}")
        for name, value in (("Family", "typo"), ("show", "flipped"), ("search", "box 3"), ("search", "box 3-")):
            print("  {} = {}: {:.0f} ms, {}".format(name, value, *page.evaluate(change, [name, value])))


def main(top, rounds):
    costs = []
    for count in (rounds // 10, rounds):
        (folder := top / str(count)).mkdir()
        measured(
            folder, Path(__file__).resolve(), "inputs", str(count)
        )  # apart, since a child's peak counts what its parent holds
        options = "data.jsonl --images . --suite suite.jsonl --model model.py:answer --answers free --out run"
        audit = measured(folder, "-m", "askew", "audit", *options.split())
        report = measured(folder, "-m", "askew", "report", "run")
        costs.append((*audit, *report))
        size = (folder / "run/report.html").stat().st_size / 1e6
        print(f"{count:,} rounds: a page of {size:.1f} MB;", end=" ")
        print("audit {:.1f} s, {:.0f} MB; report {:.1f} s, {:.0f} MB".format(*costs[-1]))
    grown = (large / small for small, large in zip(*costs, strict=True))
    print("grown: audit {:.1f} times the time, {:.2f} the memory; report {:.1f} and {:.2f}".format(*grown))
    in_browser(folder / "run/report.html")


if __name__ == "__main__":
    if sys.argv[1:2] == ["inputs"]:
        write_inputs(Path(), int(sys.argv[2]))
    else:
        with tempfile.TemporaryDirectory() as name:
            main(Path(name), int(sys.argv[1]) if sys.argv[1:] else 5000)
