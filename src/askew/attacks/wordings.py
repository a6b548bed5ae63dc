"""A round's rewordings as the queries that an audit puts to one model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from askew.core.choices import find_choices
from askew.core.dialog import Query, Round
from askew.core.text import Rewording, Verbatim
from askew.models.chat import as_sent


class Wording(NamedTuple):
    rewording: Rewording
    query: Query

    @property
    def reorders(self) -> bool:
        return self.rewording.family == "option-order"


def wordings(round_: Round, query: Query, rewordings: Sequence[Rewording], chats: bool) -> list[Wording]:
    """One that would reach the model as the original or an earlier one does is dropped."""

    def as_received(query: Query) -> object:
        # A chat model scores each option alone, so their order never reaches it.
        return as_sent(query) if chats else (query.question, query.options)

    # If no question mark is added to the original, none is added to a rewording that leaves it out.
    verbatim = chats and as_sent(query) == query.question
    found: dict[object, Wording | None] = {as_received(query): None}
    for rewording in rewordings:
        if rewording.family == "option-order" and query.options:
            reworded = _options_reordered(round_, query, rewording)
        else:
            reworded = query.reworded(rewording)
        if verbatim:
            reworded = replace(reworded, question=Verbatim(reworded.question))
        found.setdefault(as_received(reworded), Wording(rewording, reworded))
    return [wording for wording in found.values() if wording]


def _options_reordered(round_: Round, query: Query, rewording: Rewording) -> Query:
    order = tuple(choice.text.text for choice in find_choices(rewording.text))
    return (
        replace(query, options=order)
        if round_.turn.multiple_choice and sorted(order) == sorted(query.options)
        else query
    )
