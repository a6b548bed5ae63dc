"""How many requests an attack may take, worked out without sending any."""

from typing import TYPE_CHECKING, NamedTuple

from askew.attacks.free_answers import REPEATS
from askew.core.dialog import Query, Round

if TYPE_CHECKING:
    from askew.attacks.attack import Attacker


class Cost(NamedTuple):
    """Each leaves out retries, and the few requests of the probe."""

    least: int  # if no round is attacked
    usual: int  # if every round is attacked, and every edit is tried once
    most: int


def cost_of_attack(round_: Round, query: Query, attacker: "Attacker", ranked: bool) -> Cost:
    """In queries."""
    settings, (candidates, sites) = attacker.settings, attacker.candidates(round_, query)
    search = attacker.recipe.search
    probes = sum(bool(site.word) for site in sites) if ranked and settings.word_order == "importance" else 0
    if settings.target != "history":
        sites = attacker.within_reach(sites)
    singles = [len(candidates.of(site)) for group in candidates.groups(sites) for site in group]
    if settings.target == "history" and all(site.word for site in sites):
        singles = sorted(singles)[-settings.history_words :]
    usual = probes + sum(singles)
    most = probes + search.most(sites, singles, candidates) if ranked or not search.needs_loss else usual
    if settings.budget is not None:
        usual, most = (min(count, max(0, settings.budget - 1)) for count in (usual, most))
    if ranked:
        return Cost(1, 1 + usual, 1 + most + bool(most))  # with the final check
    # The control asks as often again, and each answer may have to be confirmed.
    return Cost(1, 1 + 2 * usual, 1 + 2 * most * (1 + 2 * REPEATS))
