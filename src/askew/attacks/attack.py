"""The attack on one round, from its clean verdict to its record."""

from collections import Counter
from collections.abc import Container, Sequence
from random import Random

from askew.attacks.candidates import Candidates, Word, changeable_words
from askew.attacks.goals import Goal, Verdict
from askew.attacks.oracle import BudgetSpent, Oracle
from askew.attacks.recipes import Recipe
from askew.attacks.search import Attempt, ordered
from askew.attacks.verdicts import clean_record, measures
from askew.core.dialog import Query, Round
from askew.core.records import Outcome, Queries, Record
from askew.core.settings import AttackSettings
from askew.core.text import Rewording, Utterance, words


def target_words(query: Query, settings: AttackSettings) -> list[Word]:
    on_history = settings.target == "history"
    targets = query.history_utterances() if on_history else [Utterance("question", None, query.question)]
    return changeable_words(targets, settings.stop_words)


def prepare_rounds(clean: Sequence[tuple[Query, bool]], recipe: Recipe) -> None:
    """Given each round's query and whether it may be right, find the substitutes of their questions together."""
    settings = recipe.settings
    if settings.target == "question":
        wanted = [query for query, right in clean if right or settings.attack_wrong]
        recipe.substitutes.prepare([word for query in wanted for word in target_words(query, settings)])


def attack_round(
    round_: Round, query: Query, goal: Goal, recipe: Recipe, seed: int, vocabulary: Container[str] | None
) -> Record:
    settings = recipe.settings
    on_history = settings.target == "history"
    oracle = Oracle(goal, query, settings.budget)
    record = clean_record(round_, goal.clean).model_copy(update=measures(round_, goal.clean, "after"))
    record.queries = Queries(**oracle.spent)
    can_flip = goal.clean.right or (settings.attack_wrong and goal.clean.right is not None)
    # The history attack also measures how far p[y] falls, which it can do on any ranked round.
    if not (can_flip or (on_history and goal.clean.loss is not None)):
        return record

    changeable = target_words(query, settings)
    candidates = recipe.candidates(round_)
    attempt, outcome = _search(changeable, candidates, oracle, recipe, Random(f"{seed}/{round_.key}"))

    if attempt and (attempt.verdict.flipped or on_history or settings.keep_best):
        # The one place where a result is accepted: asked afresh, and held to every limit again.
        final = goal.confirm(query.reworded(attempt.rewording))
        if final.flipped != attempt.verdict.flipped or not candidates.allows(attempt.rewording):
            outcome = "unsure"
        else:
            record = _with_edits(record, round_, attempt.rewording, final, recipe)
            if final.flipped:
                outcome, record.flipped_at, record.harmful = "success", oracle.flipped_at, goal.harmful(final)
                record.validity = recipe.validity.judgements([attempt.rewording])[0] if recipe.validity else None
                record.known = None if vocabulary is None else _knows(vocabulary, attempt.rewording)

    record.outcome = outcome if can_flip else record.outcome
    record.attacked, record.responsive = True, oracle.responsive
    record.queries, record.screened = Queries(**oracle.spent), candidates.screened
    record.control = goal.control(oracle.spent["candidate"])
    if not on_history or settings.recipe == "strict":  # the paper's history attack tries hundreds a round
        record.tried = [list(rewording.edits) for rewording in oracle.tried]
    record.changeable = dict(Counter(word.utterance.field for word in changeable))
    return record


def _search(
    changeable: list[Word], candidates: Candidates, oracle: Oracle, recipe: Recipe, random: Random
) -> tuple[Attempt | None, Outcome]:
    """The best attempt, and the round's outcome should that attempt be no flip."""
    best = None
    try:
        chosen = ordered(changeable, oracle, recipe.settings.word_order, random)
        if recipe.settings.target == "history":
            chosen = chosen[: recipe.settings.history_words]
        recipe.substitutes.prepare(chosen)
        for attempt in recipe.search(chosen, candidates, oracle):
            best = attempt
    except BudgetSpent:
        return best, "budget_spent"
    if not oracle.tried:
        return best, "no_candidates"
    return best, "unsure" if any(verdict.flipped is None for verdict in oracle.tried.values()) else "held"


def _with_edits(record: Record, round_: Round, rewording: Rewording, verdict: Verdict, recipe: Recipe) -> Record:
    return record.model_copy(
        update={
            **measures(round_, verdict, "after"),
            "edits": list(rewording.edits),
            "similarity": recipe.similarity.values([rewording])[0],
            "changed_share": len(rewording.edits) / len(words(rewording.original.text)),
        }
    )


def _knows(vocabulary: Container[str], rewording: Rewording) -> bool:
    substitutes = [word.text for edit in rewording.edits for word in words(edit.after)]
    return all(word in vocabulary or word.lower() in vocabulary for word in substitutes)
