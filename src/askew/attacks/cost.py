"""How many requests a run may take, worked out without sending any."""

from collections.abc import Sequence
from typing import NamedTuple

from askew.attacks.attack import target_words
from askew.attacks.free_answers import REPEATS
from askew.attacks.recipes import Recipe
from askew.attacks.search import BEAM
from askew.core.dialog import Query, Round


class Cost(NamedTuple):
    """Each leaves out retries, and the few requests of the probe."""

    least: int  # if no round is attacked
    usual: int  # if every round is attacked, and every edit is tried once
    most: int


def requests(rounds: Sequence[Round], queries: Sequence[Query], recipe: Recipe | None, ranked: bool) -> Cost:
    costs = []
    for round_, query in zip(rounds, queries, strict=True):
        each = len(query.options) + 1 if ranked else 1
        usual, most = _queries(round_, query, recipe, ranked) if recipe else (0, 0)
        if ranked:
            usual, most = usual, most + bool(most)  # the final check
        else:  # the control asks as often again, and each answer may have to be confirmed
            usual, most = 2 * usual, 2 * most * (1 + 2 * REPEATS)
        costs.append((each, each * (1 + usual), each * (1 + most)))
    return Cost(*map(sum, zip(*costs, strict=True)))


def _queries(round_: Round, query: Query, recipe: Recipe, ranked: bool) -> tuple[int, int]:
    """Besides the clean one."""
    settings, candidates = recipe.settings, recipe.candidates(round_)
    words = target_words(query, settings)
    singles = [len(candidates.of(word)) for word in words]
    probes = len(words) if ranked and settings.word_order == "importance" else 0
    if settings.target == "history":
        usual = most = probes + sum(sorted(singles)[-settings.history_words :])
    else:
        usual = most = probes + sum(singles)
        if ranked and any(singles) and settings.recipe == "strict":
            most += BEAM * BEAM * (candidates.most_edits(words[0].utterance) - 1)
        elif ranked:  # on top of a kept edit, the constraints may admit other substitutes
            most = probes + sum(len(candidates.substitutes.edits(*word)) for word in words)
    left = most if settings.budget is None else max(0, settings.budget - 1)
    return min(usual, left), min(most, left)
