"""The figures of summary.json. One that has no rounds behind it is None."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import fmean
from typing import Any

from askew.analysis.intervals import Estimate, estimate
from askew.data.files import json_lines
from askew.records import OUTCOMES, Record
from askew.runs.folder import FORMAT, Run
from askew.text import Field

METRICS = ("r@1", "r@5", "r@10", "mrr", "ndcg", "mean_rank")
HISTORY_PARTS: tuple[Field, ...] = ("caption", "history_question", "history_answer")


def summarize(run: Run) -> dict[str, Any]:
    everything = run.records(scores=False)
    records = [record for record in everything if record.outcome != "error"]
    outcomes = Counter(record.outcome for record in everything)
    before = {name: estimate((r.image_id, _metric(r, name, "before")) for r in records) for name in METRICS}
    summary: dict[str, Any] = {
        "format": FORMAT,
        "rounds": {
            "selected": run.info["rounds"],
            "finished": len(everything),
            "measured": before["r@1"].rounds,
            "with_relevance": before["ndcg"].rounds,
        },
        "blind": "image" in run.info["settings"]["without"] and run.info["model"].get("reads_image", True),
        "answers": run.info["settings"]["answers"],
        "before": {name: found.mean for name, found in before.items()},
        "intervals": {"before": {name: found.interval for name, found in before.items()}},
        "outcomes": {outcome: outcomes[outcome] for outcome in OUTCOMES},
        "calls": run.info["check_calls"] + sum(record.calls for record in run.record_lines()),
        "seconds": run.info["seconds"],
        "warnings": [*run.info["notes"], *run.info["warnings"].values()],
        "stopped": run.info["stopped"],
    }
    if run.info["command"] == "attack":
        _add_after(summary, records)
        _add_flips(summary, records, run.info["settings"]["validity"])
        _add_attack(summary, records)
        if run.info["settings"]["target"] == "history":
            _add_history(summary, records)
    if controlled := [record for record in records if record.control]:
        summary["control"] = {
            "differed": _rate(controlled, lambda r: r.control and r.control.differed),
            "flipped": _rate(controlled, lambda r: r.control and r.control.flipped),
        }
    for part, name in (("server", "replies.jsonl"), ("judge_server", "judge-replies.jsonl")):
        if (run.path / name).exists():
            summary[part] = _usage(run.path / name)
    if summary["answers"] == "consistent":  # agreeing with itself is no accuracy
        for group in (summary, summary["intervals"]):
            group |= {
                part: dict.fromkeys(METRICS)
                for part in ("before", "after", "change", "relative_change")
                if part in group
            }
    return summary


def _usage(path: Path) -> dict[str, int]:
    usage = Counter(requests=0, prompt_tokens=0, completion_tokens=0)
    for _, line in json_lines(path):
        usage.update(requests=1, **{name: line.get(name, 0) for name in ("prompt_tokens", "completion_tokens")})
    return dict(usage)


def _metric(record: Record, name: str, when: str) -> float | None:
    if name in ("r@1", "ndcg"):
        value: float | None = getattr(record, f"{'right' if name == 'r@1' else name}_{when}")
        return value
    rank: int | None = getattr(record, f"rank_{when}")
    if rank is None:
        return None
    return {"r@5": rank <= 5, "r@10": rank <= 10, "mrr": 1 / rank, "mean_rank": rank}[name]


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _add_after(summary: dict[str, Any], records: list[Record]) -> None:
    def difference(record: Record, name: str) -> float | None:
        before, after = _metric(record, name, "before"), _metric(record, name, "after")
        return None if before is None or after is None else after - before

    after = {name: estimate((r.image_id, _metric(r, name, "after")) for r in records) for name in METRICS}
    change = {name: estimate((r.image_id, difference(r, name)) for r in records) for name in METRICS}
    for part, found in (("after", after), ("change", change)):
        summary[part] = {name: found[name].mean for name in METRICS}
        summary["intervals"][part] = {name: found[name].interval for name in METRICS}
    summary["relative_change"] = {
        name: change[name].mean / base if (base := summary["before"][name]) else None for name in METRICS
    }


def _rate(records: list[Record], happened: Callable[[Record], object]) -> dict[str, Any]:
    found: Estimate = estimate((record.image_id, bool(happened(record))) for record in records)
    count = sum(bool(happened(record)) for record in records)
    return {"count": count, "of": found.rounds, "rate": found.mean, "interval": found.interval}


def _add_flips(summary: dict[str, Any], records: list[Record], judged: bool) -> None:
    right = [record for record in records if record.attacked and record.right_before and record.outcome != "unsure"]
    kinds: dict[str, Callable[[Record], object]] = {
        "any": lambda r: r.outcome == "success",
        "harmful": lambda r: r.harmful,
        "valid": lambda r: r.validity and r.validity.valid,
        "valid_harmful": lambda r: r.harmful and r.validity and r.validity.valid,
    }
    summary["flips"] = {}
    for name, happened in kinds.items():
        known = Counter(record.known for record in right if happened(record))
        split = {"known": known[True], "unknown": known[False]} if any(r.known is not None for r in right) else None
        rate = _rate(right, happened) | {"by_vocabulary": split}
        summary["flips"][name] = rate if judged or "valid" not in name else None


def _add_attack(summary: dict[str, Any], records: list[Record]) -> None:
    attacked = [record for record in records if record.attacked]
    successes = [record for record in records if record.outcome == "success"]
    summary["rounds"]["attacked"] = len(attacked)
    summary["transitions"] = {
        "right_to_wrong": sum(r.right_before is True and r.right_after is False for r in records),
        "wrong_to_right": sum(r.right_before is False and r.right_after is True for r in records),
        "top_changed": sum(r.answer_before != r.answer_after for r in records),
    }
    summary["changed_share"] = _mean(record.changed_share for record in successes)
    summary["similarity"] = _mean(record.similarity for record in successes)
    summary["queries"] = {
        kind: _mean(getattr(record.queries, kind) for record in attacked)
        for kind in ("clean", "probe", "candidate", "total")
    }
    summary["constraints"] = {}
    for name in dict.fromkeys(name for record in attacked for name in record.screened):
        seen, refused = map(sum, zip(*(r.screened[name] for r in attacked if name in r.screened), strict=True))
        summary["constraints"][name] = {"seen": seen, "refused": refused}
        if seen == refused:
            summary["warnings"].append(f"The {name} constraint refused 100% of the {seen} candidates that it saw.")


def _add_history(summary: dict[str, Any], records: list[Record]) -> None:
    def perplexity(among: list[Record], when: str) -> float | None:
        mean = _mean(getattr(record, f"log_p_{when}") for record in among)
        return None if mean is None or mean < -700 else math.exp(-mean)  # past that, a float overflows

    ranked = [record for record in records if record.log_p_before is not None]
    held = [record for record in ranked if record.answer_before == record.answer_after]
    edited = Counter(record.edits[0].field for record in records if record.edits)
    changeable = sum((Counter(record.changeable) for record in records), Counter[Field]())
    asked = [record for record in records if record.queries.probe or record.queries.candidate]
    reads_history = any(record.responsive for record in asked) if asked else None
    summary["history"] = {
        "reads_history": reads_history if ranked else reads_history or None,
        "probability_fell": _rate(ranked, lambda r: r.edits and (r.log_p_after or 0) < (r.log_p_before or 0)),
        "perplexity": {when: perplexity(ranked, when) for when in ("before", "after")},
        "perplexity_where_top_held": {when: perplexity(held, when) for when in ("before", "after")},
        "mean_probability": {
            when: _mean(math.exp(getattr(record, f"log_p_{when}")) for record in ranked) for when in ("before", "after")
        },
        "edited": {
            part: {
                "share": edited[part] / edited.total() if edited else None,
                "per_word": edited[part] / changeable[part] if changeable[part] else None,
            }
            for part in HISTORY_PARTS
        },
    }
    if reads_history is False and ranked:  # written answers may hold though the history is read
        summary["warnings"].append("This model reads no history: no change to it moved a score or an answer.")
