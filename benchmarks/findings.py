"""Prints the tables of docs/findings.md from the folders of four studies.

    python benchmarks/findings.py RUNS

RUNS holds smolvlm, smolvlm-vqa, smolvlm-aokvqa and augmented, each from the study file of that name. Holm's method
corrects the p-values within each table.
"""

import sys
from collections import defaultdict
from pathlib import Path

import askew
from askew.analysis.audit import audit
from askew.analysis.compare import Comparison
from askew.analysis.holding import is_right
from askew.analysis.paired import Paired, difference
from askew.analysis.results import Result, group
from askew.analysis.steadiness import steadiness
from askew.study.folder import is_study, read_index

DATA = {"VisDial": "smolvlm", "VQA": "smolvlm-vqa", "A-OKVQA": "smolvlm-aokvqa"}
SEEN, UNSEEN = {"form", "manner"}, {"spelling", "typo"}


def audits(folder):
    cells = read_index(folder).cells if is_study(folder) else []
    done = (cell for cell in cells if cell.attack and (folder / cell.folder / "summary.json").exists())
    return {cell.model: Result(askew.Run(folder / cell.folder)) for cell in done}


def percent(value, interval=None, sign=""):
    ends = " [{}, {}]".format(*(f"{100 * end:{sign}.1f}" for end in interval)) if interval else ""
    return f"{100 * value:{sign}.1f}{ends}".replace("-", "−")


def share(found):
    return percent(found.rate, found.interval) if found.of else ""


def table(title, header, rows):
    print(f"\n{title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |")


def paired_table(title, header, tests):
    """`tests` are pairs of a row's first cells and its paired values."""
    tests = [(cells, found) for cells, rows in tests if (found := difference(rows))]
    corrected, highest = {}, 0
    for rank, at in enumerate(sorted(range(len(tests)), key=lambda at: tests[at][1].p)):
        corrected[at] = highest = min(1, max(highest, (len(tests) - rank) * tests[at][1].p))
    rows = [
        [
            *cells,
            percent(d.first),
            percent(d.second),
            percent(d.change.mean, d.change.interval, "+"),
            p_text(corrected[at]),
        ]
        for at, (cells, d) in enumerate(tests)
    ]
    table(title, [*header, "Difference", "Corrected p"], rows)


def p_text(p):
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def flips(first, second, families=None):
    """For each round that both get right: its flips in either run, among the wordings that both were asked."""
    others, rows = {record.key: record for record in second.records if record.right_before}, []
    for record in first.records:
        if record.right_before and record.key in others:
            other = {variant.text: variant.right for variant in others[record.key].variants}
            shared = [v for v in record.variants if v.text in other and (families is None or v.family in families)]
            counts = sum(v.right is False for v in shared), sum(other[v.text] is False for v in shared)
            rows += [Paired(group(record), *counts, len(shared))] if shared else []
    return rows


def counted(labels, rows):
    return [*labels, len(rows), f"{sum(r.first for r in rows):,} and {sum(r.second for r in rows):,}"], rows


def overview(runs):
    rows = []
    for name, result in runs.items():
        found = audit(result)
        accuracy, held = found.accuracy, found.holding.held
        flipped = sum(family.flipped.count for family in found.families.values())
        asked = sum(family.flipped.of for family in found.families.values())
        rows.append(
            [
                *name,
                len(result.records),
                share(accuracy.as_asked),
                share(accuracy.worst),
                share(held),
                f"{flipped:,} of {asked:,}",
            ]
        )
    table("Audits", ["Data", "Model", "Rounds", "Right as asked", "Right in every wording", "Held", "Flips"], rows)


def by_family(runs):
    found = {name: audit(result).families for name, result in runs.items()}
    names = dict.fromkeys(family for families in found.values() for family in families)
    rows = [[f"`{name}`", *(share(f[name].flipped) if name in f else "" for f in found.values())] for name in names]
    table("Flips by family", ["Family", *(", ".join(name) for name in runs)], rows)


def training(runs):
    """The three seeds are pooled within each dialog. The spread of their own differences shows a training's luck."""
    tests = []
    for arch in ("mca-i", "p1"):
        pairs = [(runs[f"{arch} plain {seed}"], runs[f"{arch} reworded {seed}"]) for seed in range(3)]
        by_seed = defaultdict(list)
        for plain, reworded in pairs:
            both = Comparison(plain, reworded)
            by_seed["Accuracy"].append([row for _, row in both.measure(both.pairs, lambda _, r: is_right(r))])
            by_seed["Flips, seen families"].append(flips(plain, reworded, SEEN))
            by_seed["Flips, unseen families"].append(flips(plain, reworded, UNSEEN))
        for figure, seeds in by_seed.items():
            each = ", ".join(percent(difference(rows).change.mean, sign="+") for rows in seeds)
            cells, rows = counted([arch.upper(), figure], [row for rows in seeds for row in rows])
            tests.append(([*cells, each], rows))
    paired_table("Training", ["Model", "Figure", "Rounds", "Counts", "By seed", "Plain", "Reworded"], tests)


def main(folder):
    studies = {data: audits(Path(folder) / name) for data, name in DATA.items()}
    sizes = {(data, size): runs[size] for data, runs in studies.items() for size in ("256M", "500M") if size in runs}
    overview({(data, name): result for data, runs in studies.items() for name, result in runs.items()})
    by_family(sizes)

    tests = []
    for data, runs in ((data, runs) for data, runs in studies.items() if {"256M", "500M"} <= set(runs)):
        for family in (None, *audit(runs["256M"]).families):
            tests.append(counted([data, family or "all"], flips(runs["256M"], runs["500M"], family and {family})))
    paired_table("Size", ["Data", "Family", "Rounds", "Flips", "256M", "500M"], tests)

    dialogs = studies["VisDial"]
    tests = [counted([name], flips(dialogs["256M"], dialogs[name])) for name in dialogs if name.startswith("256M, ")]
    paired_table("Inputs and answers", ["Against", "Rounds", "Flips", "256M", "This"], tests)

    if ranked := dialogs.get("256M, ranked"):
        asked = [(r.answer_before, v) for r in ranked.records if r.right_before for v in r.variants]
        moved = [variant for first, variant in asked if variant.answer != first]
        row = [len(asked), len(moved), sum(variant.right is True for variant in moved)]
        table("Ranked right answers", ["Rewordings", "Another option on top", "It says the same"], [row])

    found = {name: steadiness(result) for name, result in sizes.items()}
    rows = [[*name, s.steady.of, share(s.steady), s.unsteady.of, share(s.unsteady)] for name, s in found.items()]
    table("Steady answers", ["Data", "Model", "Steady", "Right", "Unsteady", "Right"], rows)
    rows = [
        [
            *name,
            percent(s.vote.first),
            percent(s.vote.second),
            percent(s.vote.change.mean, s.vote.change.interval, "+"),
            p_text(min(1, s.vote.p * len(found))),
        ]
        for name, s in found.items()
    ]
    table("Voting (corrected by Bonferroni)", ["Data", "Model", "Once", "Vote", "Difference", "Corrected p"], rows)

    if len(trained := audits(Path(folder) / "augmented")) == 12:
        training(trained)


if __name__ == "__main__":
    main(*sys.argv[1:])
