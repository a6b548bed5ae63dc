"""The figures of summary.json. One that has no rounds behind it is None."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

from askew.analysis.audit import Family, audit, floor, holding
from askew.analysis.benchmark import benchmark_figures
from askew.analysis.categories import categories
from askew.analysis.holding import exposed, is_right
from askew.analysis.results import FLIP_KINDS, Result, change_of, mean_of, probability_fell, rate_of
from askew.analysis.steadiness import steadiness
from askew.core.records import OUTCOMES, Record
from askew.core.text import Field
from askew.runs.info import FORMAT
from askew.storage.files import json_lines

METRICS = ("r@1", "r@5", "r@10", "mrr", "ndcg", "mean_rank")
HISTORY_PARTS: tuple[Field, ...] = ("caption", "history_question", "history_answer")


def summarize(result: Result) -> dict[str, Any]:
    run, records, outcomes = result.run, result.records, result.outcomes
    before = {name: mean_of(records, name, "before") for name in METRICS}
    summary: dict[str, Any] = {
        "format": FORMAT,
        "rounds": {
            "selected": run.about.rounds,
            "finished": outcomes.total(),
            "measured": before["r@1"].rounds,
            "with_relevance": before["ndcg"].rounds,
        },
        "blind": result.blind,
        "answers": run.about.settings.answers,
        "accuracy": asdict(rate_of(result.with_reference, is_right)),
        "before": {name: found.mean for name, found in before.items()},
        "intervals": {"before": {name: found.interval for name, found in before.items()}},
        "outcomes": {outcome: outcomes[outcome] for outcome in OUTCOMES},
        "benchmark": benchmark_figures(result),
        "categories": {name: asdict(found) for name, found in categories(result).items()},
        "rejected": sum(result.rejected.values()),
        "calls": result.calls,
        "seconds": run.about.seconds.model_dump(),
        "warnings": [*run.about.notes, *run.about.warnings.values()],
        "stopped": run.about.stopped and run.about.stopped.model_dump(),
    }
    if run.about.command == "attack":
        _add_after(summary, records)
        _add_flips(summary, result.at_risk, result.judged)
        _add_attack(summary, records)
        if run.about.settings.target == "history":
            _add_history(summary, records)
        summary["holding"] = asdict(holding(result, exposed(result)))
    if result.is_audit:
        _add_audit(summary, result)
    if control := floor(records):
        summary["control"] = asdict(control)
    _add_doubts(summary, records)
    if waiting := sum(record.needs_queries for record in records):
        summary["warnings"].append(
            f"Rounds whose search is unfinished under this judge: {waiting:,}. The attack's command resumes them."
        )
    if summary["rejected"]:
        summary["warnings"].append(f"Rewordings that a review rejected, and no figure counts: {summary['rejected']:,}.")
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


def plain_mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _add_after(summary: dict[str, Any], records: list[Record]) -> None:
    changes = {name: change_of(records, name) for name in METRICS}
    parts = {
        "after": {name: mean_of(records, name, "after") for name in METRICS},
        "change": {name: change.points for name, change in changes.items()},
        "relative_change": {name: change.relative for name, change in changes.items()},
    }
    for part, found in parts.items():
        summary[part] = {name: found[name].mean for name in METRICS}
        summary["intervals"][part] = {name: found[name].interval for name in METRICS}


def _rate(records: list[Record], happened: Callable[[Record], object]) -> dict[str, Any]:
    return asdict(rate_of(records, happened))


def _add_doubts(summary: dict[str, Any], records: list[Record]) -> None:
    variants = [variant for record in records for variant in record.variants]
    summary["doubts"] = {
        "as_asked": dict(Counter(record.doubt_before for record in records if record.doubt_before)),
        "reworded": dict(Counter(variant.doubt for variant in variants if variant.doubt)),
    }
    endings = [*((r.ending_before, r.doubt_before) for r in records), *((v.ending, v.doubt) for v in variants)]
    if cut_off := sum("cut off" in ending for ending in endings):
        summary["warnings"].append(
            f"The token limit cut off {cut_off:,} of {len(endings):,} replies. Raise it with --max-tokens."
        )


def _add_audit(summary: dict[str, Any], result: Result) -> None:
    found, steady = audit(result), steadiness(result)
    summary["holding"] = asdict(found.holding)
    summary["rewordings"] = {
        "asked": found.rewordings,
        "per_answer": found.per_answer,
        "not_reworded": found.not_reworded,
    }
    summary["wordings"] = found.accuracy and {
        "average": {"rate": found.accuracy.average.mean, "interval": found.accuracy.average.interval},
        "worst": asdict(found.accuracy.worst),
    }
    summary["families"] = {name: _family(family) for name, family in found.families.items()}
    summary["steadiness"] = steady and {
        "steady": asdict(steady.steady),
        "unsteady": asdict(steady.unsteady),
        "vote": {
            "once": steady.vote.first,
            "voted": steady.vote.second,
            "interval": steady.vote.change.interval,
            "p": steady.vote.p,
        },
    }


def _family(found: Family) -> dict[str, Any]:
    return {
        "asked": found.flipped.of,
        "flipped": found.flipped.count,
        "rate": found.flipped.rate,
        "interval": found.flipped.interval,
        "unanswered": found.unanswered,
        "unsure": found.unsure,
        "noise": found.noise,
        "lost": asdict(found.lost),
        "mended": asdict(found.mended),
        **({"rules": {name: _family(rule) for name, rule in found.rules.items()}} if found.rules else {}),
    }


def _add_flips(summary: dict[str, Any], right: list[Record], judged: bool) -> None:
    summary["flips"] = {}
    for name, happened in FLIP_KINDS.items():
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
    summary["changed_share"] = plain_mean(record.changed_share for record in successes)
    summary["similarity"] = plain_mean(record.similarity for record in successes)
    summary["queries"] = {
        kind: plain_mean(getattr(record.queries, kind) for record in attacked)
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
        mean = plain_mean(getattr(record, f"log_p_{when}") for record in among)
        return None if mean is None or mean < -700 else math.exp(-mean)  # past that, a float overflows

    ranked = [record for record in records if record.log_p_before is not None]
    held = [record for record in ranked if record.answer_before == record.answer_after]
    edited = Counter(record.edits[0].field for record in records if record.edits)
    changeable = sum((Counter(record.changeable) for record in records), Counter[Field]())
    asked = [record for record in records if record.queries.probe or record.queries.candidate]
    reads_history = any(record.responsive for record in asked) if asked else None
    summary["history"] = {
        "reads_history": reads_history if ranked else reads_history or None,
        "probability_fell": _rate(ranked, probability_fell),
        "perplexity": {when: perplexity(ranked, when) for when in ("before", "after")},
        "perplexity_where_top_held": {when: perplexity(held, when) for when in ("before", "after")},
        "mean_probability": {
            when: plain_mean(math.exp(getattr(record, f"log_p_{when}")) for record in ranked)
            for when in ("before", "after")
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
