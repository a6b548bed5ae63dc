"""The page of one run, which the terminal shows a part of."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from askew.analysis.breakdown import flips_by_budget, flips_by_similarity
from askew.analysis.figures import Figures, may_stay_right
from askew.analysis.insights import Count, Hit, Sentence, insights, tally
from askew.analysis.results import Result, without_folders
from askew.analysis.statistics import Figure
from askew.core.records import Record
from askew.engine.noise import repeats_as_asked
from askew.report import plots, run_tables
from askew.report.examples import OUTCOMES, Example, doubt, examples
from askew.report.run_tables import noun, with_fate
from askew.report.tables import Page, Table, cell, counted, percent, plain, rounds

ONLY_FAILURES = (
    "This run asked only what another run lost. It cannot show what newly broke, so check a fix with a full audit."
)
_FAILURES = list(OUTCOMES)[: list(OUTCOMES).index("budget spent")]


def page_of_run(result: Result, summary: dict[str, Any]) -> Page:
    """`summary` has what is not among the run's figures: the warnings, and the counts of a search."""
    figures, info, about = result.figures, result.info, [result.method]
    if result.settings.answers != "ranked":
        kind = "written answers" if result.has_reference else "no reference: the model against itself"
        judge = without_folders(str(result.settings.judge))
        about.append(f"{kind}, judged by {'the default judge' if judge == 'default' else judge}")
    listed = examples(result)
    page = Page(
        title=result.name,
        about=" · ".join(about),
        distrust=distrust(result),
        headline=_headline(figures),
        cautions=list(_cautions(result, summary)),
        insights=insights(result),
        cards=run_tables.main_cards(figures),
        findings=[*_findings(figures), *_findings_on_noise(figures)],
        examples=listed,
        notes=[*_notes(result), *info.notes],
        settings=result.settings.stored() | info.fingerprints["model"] | info.versions,
        # The notes on the data may quote it, and the reason for a stop may quote a server or name a file.
        public=dict.fromkeys(info.notes, "The run has notes about its data, which the full page shows.")
        | {_stopped(result): "The run stopped early."},
    )
    if result.is_audit and result.flips and not (page.insights or result.settings.only_failures):
        page.findings.insert(0, "No family, rule or category loses more than the others, beyond what noise could give.")
    page.first_failure = _first_failure(listed, page.insights)
    if result.is_audit:
        page.examples_title = "The failures, and every other round"
        page.opening_plots, page.opening_tables = _family_plot(figures), with_rows([run_tables.worst_rules(figures)])
    else:
        page.plots = flip_curves({result.name: result})
    tables = with_rows(_tables(figures, summary))
    page.tables = [replace(table, title=table.title + " (blind)" * result.blind) for table in tables]
    return page


def with_rows(tables: Iterable[Table]) -> list[Table]:
    return [table for table in tables if table.applicable().rows]


def _tables(figures: Figures, summary: dict[str, Any]) -> Iterator[Table]:
    result = figures.result
    if result.is_audit:
        yield run_tables.cards_table("The main figures", run_tables.main_cards(figures))
        yield from (run_tables.group_table(figures), run_tables.family_table(figures))
    main = [
        run_tables.contrast_table(figures),
        run_tables.field_table(figures),
        run_tables.accuracy_table(figures),
        *([run_tables.flip_table(figures, summary)] if result.is_attack else []),
        *(run_tables.history_tables(result, summary["history"]) if "history" in summary else ()),
        run_tables.benchmark_table(figures),
        run_tables.part_table("category", figures.categories, quotes=True),
    ]
    yield from (replace(table, is_main=True) for table in main)
    yield from (run_tables.doubt_table(result, summary), *run_tables.breakdowns(result))
    if result.is_audit:
        yield from (run_tables.steadiness_table(figures), run_tables.rule_table(figures))
    if result.is_attack and result.flips:
        yield from (run_tables.word_table(result), run_tables.edit_table(result), run_tables.answer_table(result))
    if result.is_attack:
        yield replace(run_tables.search_table(result, summary), is_main=True)
    yield replace(run_tables.usage_table(summary), is_main=True)


def _first_failure(listed: list[Example], sentences: list[Sentence]) -> Example | None:
    """One that shows the first of the sentences, if they have any."""
    counts = [part for sentence in sentences[:1] for part in sentence if isinstance(part, Count)]
    shows = {r.key: v for hits in counts[-1:] for r, v in sorted(hits.hits, key=lambda hit: -doubt(*hit))}
    telling = [e._replace(featured=shows[e.record.key]) for e in listed if e.record.key in shows]
    failures = telling or [example for example in listed[:1] if example.outcome in _FAILURES]
    return min(failures, key=lambda example: doubt(example.record, example.featured), default=None)


def distrust(result: Result) -> list[str]:
    trial = result.info.trial
    if trial is None or trial.passed:
        return []
    quoted = [[text[:200] for text in (m.reply, m.question, " or ".join(m.references))] for m in trial.mistakes]
    mistakes = ["It called “{}” a right answer to “{}”, whose reference is “{}”.".format(*texts) for texts in quoted]
    return [f"These figures cannot be believed. {trial.finding}", *mistakes]


def _share(figure: Figure, hits: list[Hit], what: str) -> Sentence:
    """As "3 of 7 rounds (42.9%)"."""
    return Count(figure.count or 0, figure.of, hits), f" {what}{'s' * (figure.of != 1)} ({percent(figure.value)})"


def _headline(figures: Figures) -> Sentence:
    """An attack's begins with accuracy: a model that ignores the question never flips."""
    result, holding = figures.result, figures.holding
    if not result.outcomes.total():
        return ("No round is finished yet.",)
    if result.is_audit and holding.held.of and result.settings.only_failures:
        mended = _share(holding.held, with_fate(figures, "held"), noun(result))
        return "Asked only in the probes that another run lost, ", *mended, " now held."
    if result.is_audit and holding.held.of:
        ways = f"{holding.per_answer:.1f}".removesuffix(".0")
        how = "in every wording" if set(figures.groups) == {"wording"} else "under every probe"
        held, each = with_fate(figures, "held"), f"{ways} other {'way' if ways == '1' else 'ways'}"
        headline = (*_share(holding.held, held, noun(result)), f" held {how}. On average, each was asked in {each}.")
        if not figures.grounded.of:
            return headline
        needy = {record.key for record, blank in figures.asked("differs") if not may_stay_right(blank)}
        grounded = Count(figures.grounded.count or 0, figures.grounded.of, [h for h in held if h[0].key in needy])
        return *headline, " ", grounded, " both hold and need the photo."
    sentences: list[Sentence] = []
    if result.is_audit:
        sentences.append((f"There is no {noun(result)} with a probe that it should hold under.",))
    if figures.accuracy.of:
        right = _share(figures.accuracy, rounds(figures.measured, lambda record: record.right_before), "round")
        after = run_tables.after_attack(figures)
        attacked = f", and on {percent(after.value)} after the attack" if after.of else ""
        sentences.append(("The model is right on ", *right, f"{attacked}."))
    elif result.has_reference:
        sentences.append(("Accuracy is n/a: no round could be held against a true answer.",))
    if result.is_attack and figures.flips["any"].of:
        every, valid, *_ = (Count(f.count or 0, f.of, hits) for _, f, hits in run_tables.flip_cards(figures))
        is_fewer = result.judged and valid.number < every.number
        validly = (", ", valid._replace(of=None), " of them by a valid edit") if is_fewer else ()
        sentences.append(("The attack flipped ", every, f" {noun(result)}s", *validly, "."))
    if not result.has_reference:
        sentences.append(("This run has no reference answers, so it says nothing about accuracy.",))
    return _joined(sentences, " ")


def _joined(sentences: Sequence[Sentence], gap: str) -> Sentence:
    return tuple(part for sentence in sentences for part in (gap, *sentence))[1:]


def _findings(figures: Figures) -> Iterator[Sentence | str]:
    result, holding = figures.result, figures.holding
    fates = {
        "flipped": f"flipped: a probe got {'a wrong' if result.has_reference else 'another'} answer",
        "unanswered": "got a refusal, an error, an empty reply or one that was cut off",
        "unsure": "got a reply that the judge was unsure of",
        "noise": "changed once, but not when asked again",
    }
    lost: list[Sentence] = [
        (Count(number, None, with_fate(figures, name)), f" {words}")
        for name, words in fates.items()
        if (number := getattr(holding, name)) and not (result.is_attack and name == "flipped")
    ]
    if lost:
        yield "Besides the flips, " if result.is_attack else "Of those that did not hold, ", *_joined(lost, "; "), "."
    if len(figures.groups) > 1:
        groups = [
            (f"{name}, ", *_share(group.held, with_fate(figures, "held", name), "answer"))
            for name, group in figures.groups.items()
        ]
        yield "Held by group: ", *_joined(groups, "; "), "."
    if isinstance(taken := run_tables.corrections(figures), Count):
        if taken.number:
            yield "After a wrong answer, it takes ", taken, f" true corrections ({percent(figures.corrected.value)})."
        else:
            yield (
                f"The model takes none of the {taken.of:,} true corrections of its wrong answers. "
                "So where it holds against the user, it may just be stubborn."
            )
    if result.is_audit and figures.worst.of:
        yield (
            f"The model gets {percent(figures.accuracy.value)} right as asked, {percent(figures.average.value)} on "
            f"average over the wordings, and {percent(figures.worst.value)} in each question's worst wording."
        )
    elif result.is_audit and holding.held.of and not result.has_reference:
        yield "This run has no reference answers, so it says nothing about accuracy."
    if cost := figures.own_history:
        after = rounds(figures.measured, lambda record: record.own_history and record.own_history.mistakes)
        yield (
            "What a mistake costs: in the ",
            Count(cost.change.of, None, after),
            f" rounds that follow one, the model gets {percent(cost.second)} right with its own replies as history, "
            f"and {percent(cost.first)} with the references: {cell(cost.change, signed=True)} points, which "
            f"{'is more than' if cost.beyond_noise else 'could be'} noise.",
        )
    if result.is_audit and holding.held.of and figures.not_probed:
        unprobed = rounds(figures.records, lambda record: record.right_before and not record.staying)
        yield (
            f"The share that held leaves out the {noun(result)}s that got no probe: ",
            Count(figures.not_probed, None, unprobed),
            ".",
        )
    if result.is_attack and (untried := rounds(figures.records, lambda record: record.outcome == "no_candidates")):
        yield "For ", tally(untried), " the attack had no rewording to try."
    if unjudged := rounds(figures.records, lambda record: record.doubt_before):
        yield (
            "Replies to the questions as asked that have no verdict: ",
            tally(unjudged),
            "." + " They count as not right." * result.has_reference,
        )


def _findings_on_noise(figures: Figures) -> Iterator[Sentence | str]:
    def slipped(record: Record) -> bool:
        repeats = repeats_as_asked(record) if record.right_before else ()
        return record.control.differed if record.control else not all(repeat.right for repeat in repeats)

    if (noise := figures.noise) is None:
        return
    changed = _share(noise.differed, rounds(figures.records, slipped), noun(figures.result))
    each = (
        f"that is {percent(noise.slips.value)} of the repeats"
        if noise.slips.of
        else f"{percent(noise.flipped.value)} would have counted as flipped"
    )
    yield (
        "The noise floor: asked again with no change at all, ",
        *changed,
        " changed at least once",
        f"; {each}." if noise.differed.count else ".",
    )
    if (holding := figures.holding).floor.of:
        yield (
            f"Repeats alone, as many as there were probes, would hold {percent(holding.floor.value)}. What held is "
            f"{percent(holding.net.value)} of that, and the gate goes by this figure."
        )


def _stopped(result: Result) -> str:
    return f"The run stopped early: {result.info.stopped.reason}." if result.info.stopped else ""


def _cautions(result: Result, summary: dict[str, Any]) -> Iterator[Sentence | str]:
    """What bears on the headline."""
    info, finished = result.info, result.outcomes.total()
    if result.settings.only_failures:
        yield ONLY_FAILURES
    if result.stopped_early:
        yield f"The gate's verdict was settled after {finished:,} of {info.rounds:,} rounds, so the run stopped there."
    else:
        yield from filter(None, [_stopped(result)])
        if finished < info.rounds:
            yield f"Only {finished:,} of {info.rounds:,} rounds are done; the same command resumes."
    if info.lost_rounds and info.coverage is not None:
        lost = counted(info.lost_rounds, "round")
        yield f"The figures cover {percent(info.coverage)} of the data: {lost} could not be asked."
    replies = [(r, v, v or r.as_asked("")) for r in result.records for v in (None, *r.variants)]
    errors = {
        "as asked, which no figure counts": tally(rounds(result.errors)),
        "on probes, which have not held": tally([(r, v) for r, v, said in replies if said.doubt == "error"]),
    }
    if failed := [(count, f" {words}") for words, count in errors.items() if count.number]:
        yield "Errors: ", *_joined(failed, "; "), ". The same command retries them."
    cut_off = tally([(r, v) for r, v, said in replies if "cut off" in (said.ending, said.doubt)], len(replies))
    linked = "The token limit cut off ", cut_off, " replies. Raise it with --max-tokens."
    elsewhere = {*info.notes, info.trial and info.trial.finding}
    yield from (linked if text == plain(linked) else text for text in summary["warnings"] if text not in elsewhere)


def _notes(result: Result) -> Iterator[str]:
    info = result.info
    if info.trial and info.trial.passed:
        yield info.trial.finding
    if info.coverage is not None and not info.lost_rounds:
        yield "No round of the data was left out, but by your own selection."
    yield f"The model was asked {counted(result.calls, 'time')}, and the run took {info.seconds.run:,.0f} s."


def _family_plot(figures: Figures) -> list[plots.Plot]:
    rows = {f"{name} ({percent(f.lost.value)})": [f.lost] for name, f in figures.families.items() if f.lost.of}
    return [plots.dots("Answers lost, by family", rows, note=run_tables.lost_note(figures.result))] if rows else []


def flip_curves(results: dict[str, Result]) -> list[plots.Plot]:
    attacks = [(label, result) for label, result in results.items() if result.is_attack and result.flips]
    shown = dict(attacks[: len(plots.COLOURS)])
    note = "Shares of the right answers attacked, with 95% bands."
    note += f" Of the first {len(shown)} runs." * (len(shown) < len(attacks))
    measured = {label: r for label, r in shown.items() if all(flip.similarity is not None for flip in r.flips)}
    similar = {label: flips_by_similarity(result) for label, result in measured.items()}
    soon = {label: flips_by_budget(result) for label, result in shown.items()}
    bound = " Only the edits that the run found count, so a search at a higher ε may flip more."
    return [
        *([plots.curves("Flips against ε", "Least similarity, ε", similar, note + bound)] if similar else []),
        *(
            [plots.curves("Flips against the query budget", "Queries a round", soon, note, logarithmic=True)]
            if soon
            else []
        ),
    ]
