"""Every choice that can change a result. A run records them all, and resumes only under the same ones."""

from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from askew.core.errors import InputError, describe

RecipeName: TypeAlias = Literal["strict", "bert-attack", "textfooler"]
Target: TypeAlias = Literal["question", "history"]
Answers: TypeAlias = Literal["ranked", "free", "consistent"]

# The least confidence of the validity check. A search seeks out its mistakes, so a flip has to clear more.
CHECK_CONFIDENCE = 0.6
FLIP_CONFIDENCE = 0.8
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def of(cls, **values: Any) -> Self:
        """From values as users give them, such as a path as a string."""
        return cls(**values)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise InputError(f"bad setting: {describe(error)}") from error


class Setup(Settings):
    """Which rounds are used, and what the model sees of them."""

    rounds: Literal["all", "dense"] = "all"
    limit: int | None = Field(default=None, ge=1)
    sample: int | None = Field(default=None, ge=1)
    without: tuple[Literal["image", "history"], ...] = ()
    answers: Answers | None = None  # None: ranked where the data and the model allow it
    seed: int = 0

    @field_validator("without", mode="before")
    @classmethod
    def _in_any_order(cls, without: Any) -> Any:
        return [without] if isinstance(without, str) else sorted(set(without))

    @model_validator(mode="after")
    def _one_way_to_choose(self) -> Self:
        if self.limit and self.sample:
            raise ValueError("give --limit or --sample, not both")
        return self


class Server(Settings):
    """How to reach an `openai:` model. None of it is stored with a run but the address."""

    base_url: str = Field(pattern=r"^https?://[^/]")
    key_variable: str = "OPENAI_API_KEY"
    headers: dict[str, str] = Field(default={}, repr=False)
    concurrency: int = Field(default=4, ge=1, le=100)
    timeout: float = Field(default=120, gt=0)
    retries: int = Field(default=4, ge=0)
    max_requests: int | None = Field(default=None, ge=0)


class Tuning(Settings):
    """The finer settings of an attack. None stands for the recipe's own choice."""

    word_order: Literal["importance", "random", "text"] | None = None
    loss: Literal["probability", "margin"] | None = None
    stop_words: bool = True
    part_of_speech: Literal["same", "noun-verb", "off"] | None = None
    tagger: Literal["hanta", "spacy"] = "hanta"
    similarity: float = Field(default=0.5, ge=-1, le=1)
    similarity_scale: Literal["cosine", "angular"] = "cosine"
    encoder: str = ENCODER
    grammar: str = Field(default="off", pattern=r"^(off|embedded|https?://.+)$")
    masked_lm: str = "google-bert/bert-base-uncased"
    candidates: int | None = Field(default=None, ge=1, le=1000)
    max_changed: float = Field(default=0.4, ge=0, le=1)
    history_words: int = Field(default=5, ge=1)
    attack_wrong: bool = False
    keep_best: bool = False
    validity: bool = True
    confidence: float = Field(default=FLIP_CONFIDENCE, gt=0, le=1)
    photo_fit: str | None = None
    photo_margin: float = Field(default=2, ge=0)


class AttackSettings(Tuning):
    recipe: RecipeName = "strict"
    target: Target = "question"
    synonyms: Path | None = None
    rejected: Path | None = None
    budget: int | None = Field(default=None, ge=0)

    @model_validator(mode="after")
    def _fits_the_recipe(self) -> Self:
        if self.recipe == "textfooler" and self.synonyms is None:
            raise ValueError("textfooler needs --synonyms FILE; `askew fetch vectors` downloads the paper's")
        if self.recipe == "bert-attack" and self.synonyms is not None:
            raise ValueError("bert-attack does not use --synonyms")
        if self.recipe == "strict" and not self.validity:
            raise ValueError("strict is built on the validity check; --no-validity is for the other recipes")
        return self
