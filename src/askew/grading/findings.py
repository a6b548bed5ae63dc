"""What a comparison comes to: a grade, or a question for the entailment network."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from askew.grading.grades import Grade

SURE = 0.5  # the probability above which the network is believed


class Odds(NamedTuple):
    """The network's probabilities for one premise and hypothesis."""

    contradicts: float
    entails: float
    neither: float


class Pending(NamedTuple):
    pairs: Sequence[tuple[str, str]]  # premise and hypothesis
    decide: Callable[[Sequence[Odds]], Grade]


Finding: TypeAlias = Grade | Pending


def quoted(text: str) -> str:
    text = " ".join(text.split()).strip('.,;" ')
    return f'"{text if len(text) <= 80 else text[:79] + "…"}"'


def compared(agrees: bool, given: str, wanted: str) -> Grade:
    if agrees:
        return Grade(True, f"The reply says {given}, which agrees with {wanted}.")
    return Grade(False, f"The reply says {given}, not {wanted}.")


def said_as(agrees: bool, said: str, wanted: str) -> Grade:
    return compared(agrees, quoted(said), quoted(wanted))


def unsure(reason: str) -> Grade:
    return Grade(None, reason, "cannot tell")
