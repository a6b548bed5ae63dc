"""From ratings to figures. Every item counts once, however many ratings it has."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

from askew.analysis.agreement import krippendorff_alpha
from askew.analysis.intervals import estimate
from askew.analysis.kinds import KINDS as EDIT_KINDS
from askew.rating.items import Item
from askew.rating.store import FORMAT, Study, Task
from askew.rating.tasks import NO, PASSING, REJECT, STUDY_KINDS, UNSURE, YES
from askew.storage.files import replacing

MOST_MISSED = 1 / 3  # of a rater's controls; one slip alone never fails anybody
LABELS = {"yes": YES, "no": NO, "unsure": UNSURE}


class Rated(NamedTuple):
    item: Item
    values: dict[str, list[int]]  # by kind of task

    def mean(self, kind: str) -> float | None:
        return fmean(self.values[kind]) if self.values[kind] else None

    @property
    def label(self) -> int | None:
        """By majority; unsure where there is none."""
        votes = self.values["label"]
        return next((v for v in (YES, NO) if 2 * votes.count(v) > len(votes)), UNSURE) if votes else None

    @property
    def valid(self) -> bool | None:
        """The same meaning, with the photo where there is one, and grammatical: what the automatic check claims."""
        if self.values["review"]:
            return REJECT not in self.values["review"]
        meaning, grammar = self.mean("meaning_with_photo") or self.mean("meaning"), self.mean("grammar")
        return None if meaning is None or grammar is None else meaning >= 3 and grammar >= 3.5

    @property
    def real(self) -> bool | None:
        """A valid edit after which the first answer is still right."""
        if self.values["review"] or self.valid is None:
            return self.valid
        return None if self.label is None else self.valid and self.label == YES


def _ratings(study: Study) -> list[tuple[str, Task, int, bool]]:
    """Each with whether it is spoilt: given without the photo by somebody who had seen it."""
    with study.transaction() as db:
        seen = {(rater, photo): at for rater, photo, at in db.execute("SELECT * FROM seen")}
        rows = [(rater, study.tasks[task], value, at) for rater, task, value, at in db.execute("SELECT * FROM ratings")]
    return [
        (r, task, value, not task.shows_photo and seen.get((r, task.photo), at) < at) for r, task, value, at in rows
    ]


def results(study: Study, *, keep_failed: bool = False) -> dict[str, Any]:
    ratings = _ratings(study)
    raters: dict[str, dict[str, Any]] = defaultdict(lambda: {"ratings": 0, "controls": 0, "missed": 0})
    for rater, task, value, _ in ratings:
        raters[rater]["ratings"] += 1
        if task.item.control:
            raters[rater]["controls"] += 1
            raters[rater]["missed"] += value not in PASSING[task.item.control, task.kind]
    for counts in raters.values():
        counts["failed"] = counts["missed"] > max(1, MOST_MISSED * counts["controls"])

    real_tasks = [task for task in study.tasks.values() if not task.item.control]
    by_id = {task.item_id: Rated(task.item, defaultdict(list)) for task in real_tasks}
    for rater, task, value, spoilt in ratings:
        if not (task.item.control or spoilt or (raters[rater]["failed"] and not keep_failed)):
            by_id[task.item_id].values[task.kind].append(value)
    items = list(by_id.values())
    with_label = [rated for rated in items if rated.label]
    return {
        "format": FORMAT,
        "review": study.design.review,
        "items": len(items),
        "ratings": {
            "counted": sum(len(values) for rated in items for values in rated.values.values()),
            "wanted": len(real_tasks) * study.design.per_item,
            "after_seeing_the_photo": sum(spoilt for *_, spoilt in ratings),
        },
        "means": {kind: _mean(items, partial(Rated.mean, kind=kind)) for kind in STUDY_KINDS[:3]},
        "grammar_by_kind": {
            kind: _mean([r for r in items if r.item.edit_kind == kind], lambda r: r.mean("grammar"))
            for kind in EDIT_KINDS
        },
        "label": {
            name: {
                "average": _share(r.values["label"].count(value) / len(r.values["label"]) for r in with_label),
                "majority": _share(rated.label == value for rated in with_label),
            }
            for name, value in LABELS.items()
        },
        "alpha": {k: krippendorff_alpha([r.values[k] for r in items], ordinal=k != "label") for k in STUDY_KINDS},
        "raters": dict(sorted(raters.items())),
        "failed_raters_count": keep_failed,
        "runs": [_corrected(run, [r for r in items if r.item.run == n]) for n, run in enumerate(study.about["runs"])],
        "check": _against_the_check(items),
    }


def _share(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None


def _mean(items: list[Rated], measure: Callable[[Rated], float | None]) -> dict[str, Any]:
    mean, interval, count = estimate((rated.item.image_id, measure(rated)) for rated in items)
    return {"mean": mean, "interval": interval, "items": count}


def _corrected(run: dict[str, Any], items: list[Rated]) -> dict[str, Any]:
    real, rate = _mean(items, lambda rated: rated.real), (run["flips"] or {}).get("rate")
    corrected = None if rate is None or real["mean"] is None else rate * real["mean"]
    return {"name": run["name"], "flip_rate": rate, "real": real, "corrected_flip_rate": corrected}


def _against_the_check(items: list[Rated]) -> dict[str, Any]:
    pairs = [(r.item.check_says_valid, r.valid) for r in items if None not in (r.item.check_says_valid, r.valid)]
    return {
        "items": len(pairs),
        "agreement": _share(check == people for check, people in pairs),
        "precision": _share(bool(people) for check, people in pairs if check),
        "recall": _share(bool(check) for check, people in pairs if people),
    }


def write_rejected(study: Study) -> None:
    """The file that `--rejected` takes."""
    with study.transaction() as db, replacing(study.folder / "rejected.jsonl") as file:
        for [task] in db.execute("SELECT task FROM ratings WHERE value = ? ORDER BY rowid", [REJECT]):
            file.write(json.dumps(study.tasks[task].item.model_dump(include={"original", "edited"})) + "\n")
