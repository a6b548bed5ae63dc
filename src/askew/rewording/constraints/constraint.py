"""What a rewording must satisfy before the model is asked about it, and what judges it afterwards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from askew.core.dialog import Query
from askew.core.errors import InputError, describe
from askew.core.records import Judgement
from askew.core.text import Rewording


class Constraint(Protocol):
    """To add one, write a class with these two members, or for users a plain function from two texts to a bool."""

    @property
    def name(self) -> str:
        """Records count refusals under it, so it stays when a class is renamed."""

    def admits(self, rewordings: Sequence[Rewording], context: Query) -> list[bool]:
        """Each is judged whole against its original, so that small edits cannot add up to a large one."""


class Validator(Protocol):
    def judgements(self, rewordings: Sequence[Rewording]) -> list[Judgement]:
        """Is each the same question as its original?"""


@dataclass(frozen=True)
class Predicate:
    """A user's function of the original and the edited text, as a constraint or a validator."""

    function: Callable[[str, str], object]

    @property
    def name(self) -> str:
        return str(getattr(self.function, "__name__", type(self.function).__name__))

    def admits(self, rewordings: Sequence[Rewording], context: Query) -> list[bool]:
        return [judgement.valid for judgement in self.judgements(rewordings)]

    def judgements(self, rewordings: Sequence[Rewording]) -> list[Judgement]:
        try:
            verdicts = [bool(self.function(rewording.original.text, rewording.text)) for rewording in rewordings]
        except Exception as error:  # a user's code may raise anything
            raise InputError(f"the constraint {self.name} raised {describe(error)}") from error
        return [
            Judgement(valid=valid, confidence=float(valid), reason=f"{self.name} {'passes' if valid else 'refuses'} it")
            for valid in verdicts
        ]
