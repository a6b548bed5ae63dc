"""Prints the tables of docs/findings.md from audits.

python benchmarks/findings.py groups RUN...         what each group of probes costs, and whether the model looks
python benchmarks/findings.py versus FIRST OTHER... flip rates against the first, on the probes that both were asked
python benchmarks/findings.py suites FIRST SECOND   what two suites of rewordings find in one model
python benchmarks/findings.py training STUDY        from the folder of studies/augmented.toml

Holm's method corrects the p-values within each table.
"""

import sys
from collections import defaultdict
from functools import partial
from pathlib import Path

import askew
from askew.analysis.compare import Comparison
from askew.analysis.figures import may_stay_right
from askew.analysis.results import Result, fate, group, is_right, staying
from askew.analysis.results import share as share_of
from askew.analysis.statistics import Paired, difference, p_text
from askew.analysis.statistics import share as share_of_counts
from askew.study.folder import read_index

SEEN, UNSEEN = {"form", "manner"}, {"spelling", "typo"}


def percent(value, interval=None, sign=""):
    ends = " [{}, {}]".format(*(f"{100 * end:{sign}.1f}" for end in interval)) if interval else ""
    return f"{100 * value:{sign}.1f}{ends}".replace("-", "−")


def share(figure):
    return f"{percent(figure.value, figure.interval)}, {figure.count} of {figure.of}" if figure and figure.of else ""


def table(header, rows):
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |")


def paired_table(header, tests):
    """`tests` are pairs of a row's first cells and its paired values."""
    tests = [(cells, paired) for cells, rows in tests if (paired := difference(rows))]
    corrected, highest = {}, 0
    for rank, at in enumerate(sorted(range(len(tests)), key=lambda at: tests[at][1].p)):
        corrected[at] = highest = min(1, max(highest, (len(tests) - rank) * tests[at][1].p))
    rows = [
        [
            *cells,
            percent(d.first),
            percent(d.second),
            percent(d.change.value, d.change.interval, "+"),
            p_text(corrected[at]),
        ]
        for at, (cells, d) in enumerate(tests)
    ]
    table([*header, "Difference", "Corrected p"], rows)


def flips(first, second, wanted):
    """For each round that both get right: its flips in either run, among the wanted probes that both were asked."""
    others, rows = {record.key: record for record in second.records if record.right_before}, []
    for record in first.records:
        if record.right_before and record.key in others:
            other = {variant.id: variant.right for variant in others[record.key].staying}
            shared = [variant for variant in record.staying if variant.id in other and wanted(variant)]
            counts = sum(v.right is False for v in shared), sum(other[v.id] is False for v in shared)
            rows += [Paired(group(record), *counts, len(shared))] if shared else []
    return rows


def counted(labels, rows):
    return [*labels, len(rows), f"{sum(r.first for r in rows):,} and {sum(r.second for r in rows):,}"], rows


def column(result):
    """A run's figures, by the names of their rows."""
    figures = result.figures
    rows = {"Right as asked": figures.accuracy, "Held under all probes": figures.holding.held}
    rows |= {f"Held in `{name}`": holding.held for name, holding in figures.groups.items()}

    def is_lost(record, name):
        return fate(result, record, name) != "held"

    for name in sorted(figures.groups.keys() - {"wording"}):
        for words, lost in (("lost to a rewording", True), ("held in every wording", False)):
            records = [record for record in figures.exposed if is_lost(record, "wording") == lost]
            rows[f"Lost to the {name}, if {words}"] = share_of(records, partial(is_lost, name=name))
    rows |= {f"Probes lost: `{name}`": family.lost for name, family in figures.families.items()}
    if history := figures.families.get("history"):
        rows |= {f"Probes lost: `history`, {name}": rule.lost for name, rule in history.rules.items()}
    if figures.blind:
        blank = {record.key: variant for record, variant in figures.asked("differs")}
        held = [record for record in figures.exposed if record.key in blank and not is_lost(record, None)]
        rows["Right with a grey picture"] = figures.blind.share
        rows["Held, but not shown to need the photo"] = share_of(held, lambda r: may_stay_right(blank[r.key]))
    return rows | {"Held, and needs the photo": figures.grounded, "True corrections taken": figures.corrected}


def groups(*paths):
    columns = [column(Result(askew.Run(path))) for path in paths]
    names = dict.fromkeys(name for rows in columns for name in rows)
    table(["", *paths], [[name, *(share(rows.get(name)) for rows in columns)] for name in names])


def corrections(first, second):
    """For each round that both get wrong: whether each takes the true correction."""
    taken = {record.key: variant.right for record, variant in second.figures.asked("mended")}
    asked = [(record, variant) for record, variant in first.figures.asked("mended") if record.key in taken]
    return [Paired(group(record), bool(variant.right), bool(taken[record.key])) for record, variant in asked]


def versus(first, *others):
    one, tests = Result(askew.Run(first)), []
    for path in others:
        other = Result(askew.Run(path))
        for name in (*one.figures.groups, "pushback"):
            tests.append(counted([path, name], flips(one, other, lambda v, name=name: name in (v.group, v.family))))
        tests.append(counted([path, "true corrections taken"], corrections(one, other)))
        if cost := other.figures.own_history:
            change = percent(cost.change.value, cost.change.interval, "+")
            print(f"{path}: in {cost.change.of} rounds after a mistake, its own history changes accuracy by {change}")
    paired_table(["Run", "Probes", "Rounds", "Flips", first, "This"], tests)


def suites(first, second):
    """Two suites have no probe in common, so they are compared by the right answers that any rewording flips."""
    one, other = (
        {r.key: (r, [v.right is False for v in staying(r, "wording")]) for r in Result(askew.Run(path)).figures.exposed}
        for path in (first, second)
    )
    both = [(group(record), own, other[key][1]) for key, (record, own) in one.items() if key in other]
    for at, path in enumerate((first, second), 1):
        print(f"{path}: probes that flip, {share(share_of_counts((r[0], sum(r[at]), len(r[at])) for r in both))}")
    rows = [Paired(photo, any(own), any(theirs)) for photo, own, theirs in both]
    print(f"{sum(row.first and row.second for row in rows)} answers flip in both")
    paired_table(["Figure", "Rounds", "Counts", first, second], [counted(["Answers that flip"], rows)])


def training(study):
    """The three seeds are pooled within each dialog. The spread of their own differences shows a training's luck."""
    cells = (cell for cell in read_index(Path(study)).cells if cell.attack)
    runs, tests = {cell.model: Result(askew.Run(Path(study, cell.folder))) for cell in cells}, []
    for arch in ("mca-i", "p1"):
        by_seed = defaultdict(list)
        for plain, reworded in ((runs[f"{arch} plain {seed}"], runs[f"{arch} reworded {seed}"]) for seed in range(3)):
            both = Comparison(plain, reworded)
            by_seed["Accuracy"].append([row for _, row in both.measure(both.pairs, lambda _, r: is_right(r))])
            by_seed["Flips, seen families"].append(flips(plain, reworded, lambda v: v.family in SEEN))
            by_seed["Flips, unseen families"].append(flips(plain, reworded, lambda v: v.family in UNSEEN))
        for figure, seeds in by_seed.items():
            each = ", ".join(percent(difference(rows).change.value, sign="+") for rows in seeds)
            cells, rows = counted([arch.upper(), figure], [row for rows in seeds for row in rows])
            tests.append(([*cells, each], rows))
    paired_table(["Model", "Figure", "Rounds", "Counts", "By seed", "Plain", "Reworded"], tests)


if __name__ == "__main__":
    {"groups": groups, "versus": versus, "suites": suites, "training": training}[sys.argv[1]](*sys.argv[2:])
