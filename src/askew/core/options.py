"""How an option is declared: once, as a field. The command line, the Python interface and study files draw on it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from askew.core.errors import InputError, describe


@dataclass(frozen=True)
class Help:
    """What an option does, and how the command line spells it where the field's name and type do not say."""

    text: str
    metavar: str | None = None
    flag: str | None = None
    separator: str | None = None  # a dictionary is given as repeated NAME, separator, VALUE
    parse: Callable[[str], Any] = str  # for each such VALUE


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    heading: ClassVar[str] = "Options"  # in --help, above the fields that the class itself declares

    @classmethod
    def of(cls, **values: Any) -> Self:
        """From values as users give them, such as a path as a string."""
        return cls(**values)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise InputError(f"bad setting: {describe(error)}") from error
