"""Whether a run has its model rank options or write answers, where the user has not said."""

import logging
from collections.abc import Callable, Sequence

from askew.core.dialog import Dialog, Round
from askew.core.errors import InputError, ModelError
from askew.core.settings import Answers, Setup
from askew.models.contract import Caller, Model

log = logging.getLogger("askew")


def has_references(dialogs: Sequence[Dialog]) -> bool:
    """Candidates alone will do, as in VisDial's test split. Choices alone will not."""
    return any(turn.answer or (turn.options and not turn.multiple_choice) for d in dialogs for turn in d.turns)


def possible_answers(rounds: Sequence[Round], model: Model, setup: Setup, judged: bool) -> list[Answers]:
    """The kinds that the run may use, the one wanted first. `judged` says that the user has named a judge."""
    if setup.answers:
        return [setup.answers]
    if judged or not all(round_.turn.options for round_ in rounds):
        return ["free"]
    if any(round_.turn.multiple_choice for round_ in rounds):  # a scored option never shows the others
        return ["free"] if model.chats else ["free", "ranked"]
    return ["ranked", "free"] if model.remote else ["ranked"]


def settle_answers(kinds: Sequence[Answers], first: Round, model: Model, setup: Setup) -> Answers:
    """The first of the kinds that the model can give. A server has to be started before."""
    wanted, *fallback = kinds
    if wanted == "ranked" and model.remote and not model.remote.can_rank():
        if not fallback:
            raise InputError(f"the server of {model.name} cannot score given answers; use --answers free")
        log.warning("This server cannot score given answers, so the model will write its own.")
        return fallback[0]
    if (
        wanted == "free"
        and fallback
        and not _works(lambda: Caller(model).answers([first.written_query(setup.without)]))
        and _works(lambda: Caller(model).scores([first.query(setup.without)]))
    ):
        log.warning("The model writes no answer to a multiple-choice question, so it will score the choices.")
        return fallback[0]
    return wanted


def _works(call: Callable[[], object]) -> bool:
    try:
        call()
    except (InputError, ModelError):
        return False
    return True
