"""Dialogs, their rounds, and the queries that a model sees."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from askew.core.choices import with_choices
from askew.core.text import Rewording, Utterance

ImageId: TypeAlias = int | str
RoundKey: TypeAlias = tuple[ImageId, int]
Features: TypeAlias = NDArray[np.float32]  # regions × channels
Withheld: TypeAlias = Literal["image", "history"]


@dataclass(frozen=True, slots=True)
class Query:
    """All that a model is told about a round, with the text as it is in the data."""

    image_id: ImageId | None
    image: Path | None
    caption: str
    history: tuple[tuple[str, str], ...]
    question: str
    options: tuple[str, ...]
    features: Features | None = field(default=None, compare=False, repr=False)
    system: str = ""  # a logged conversation's system prompt

    def history_utterances(self) -> list[Utterance]:
        found = [Utterance("caption", None, self.caption)]
        for turn, (question, answer) in enumerate(self.history, 1):
            found += [Utterance("history_question", turn, question), Utterance("history_answer", turn, answer)]
        return found

    def reworded(self, rewording: Rewording) -> Query:
        where, text = rewording.original, rewording.text
        if where.field == "question":  # lettered choices under the question stay there
            return replace(self, question=text + self.question[len(where.text) :])
        if where.turn is None:
            return replace(self, caption=text)
        history = list(self.history)
        question, answer = history[where.turn - 1]
        history[where.turn - 1] = (text, answer) if where.field == "history_question" else (question, text)
        return replace(self, history=tuple(history))


@dataclass(frozen=True, slots=True)
class Turn:
    """A question with its true answer, if known, and the candidates to rank, if any."""

    question: str
    answer: str | None = None
    options: Sequence[str] = ()
    relevance: tuple[float, ...] | None = None  # one for each option
    other_answers: tuple[str, ...] = ()  # acceptable too
    paraphrases: tuple[str, ...] = ()  # the user's own rewordings of the question
    multiple_choice: bool = False  # the options are choices, which a model that writes its answer is shown
    category: str | None = None  # the data's own, to split results by
    id: ImageId | None = None  # the data's own, to join results to the file
    crowd: tuple[str, ...] = ()  # every crowd worker's answer, repeats included, for VQA accuracy

    def __post_init__(self) -> None:
        """Another acceptable answer is no rival to the true one, so it is not among the candidates to rank."""
        twins = set(self.other_answers) - {self.answer}
        if twins and not self.multiple_choice and twins.intersection(self.options):
            kept = [at for at, option in enumerate(self.options) if option not in twins]
            object.__setattr__(self, "options", tuple(self.options[at] for at in kept))
            object.__setattr__(self, "relevance", self.relevance and tuple(self.relevance[at] for at in kept))

    @property
    def answers(self) -> tuple[str, ...]:
        return () if self.answer is None else (self.answer, *self.other_answers)


class PhotoStore(Protocol):
    """A data file with photos inside it."""

    def contents(self, rows: Collection[int]) -> Iterator[tuple[int, str, bytes]]:
        """For each of these rows: its number, its place for messages, and its photo's bytes."""
        ...


@dataclass(frozen=True, slots=True)
class PackedPhoto:
    """A photo that is still inside its data file."""

    checksum: int
    store: PhotoStore = field(compare=False, repr=False)
    row: int = field(compare=False)


@dataclass(frozen=True, slots=True)
class Dialog:
    image_id: ImageId  # no two dialogs of a run have the same
    caption: str
    turns: tuple[Turn, ...]
    image: Path | None = None
    features: Mapping[ImageId, Features] | None = field(default=None, compare=False, repr=False)
    system: str = ""
    first_round: int = 1  # the turns before it are only history
    alias: ImageId | None = None  # the id that a model is told, where several dialogs are about one image
    packed: PackedPhoto | None = field(default=None, repr=False)  # becomes `image` once a round is selected

    @property
    def shown_id(self) -> ImageId:
        return self.image_id if self.alias is None else self.alias


@dataclass(frozen=True, slots=True)
class Round:
    dialog: Dialog
    round_id: int  # from 1

    @property
    def key(self) -> RoundKey:
        return self.dialog.image_id, self.round_id

    @property
    def turn(self) -> Turn:
        return self.dialog.turns[self.round_id - 1]

    def __str__(self) -> str:
        return f"dialog {self.dialog.image_id}, round {self.round_id}"

    @property
    def context(self) -> Query:
        """All of the round that a rewording has to fit, whatever is withheld from the model."""
        return replace(self.query(["image"]), image_id=self.dialog.shown_id, image=self.dialog.image)

    def written_query(self, without: Sequence[Withheld] = ()) -> Query:
        """For a model that writes its answer: there are no options, and choices stand lettered under the question."""
        turn = self.turn
        question = with_choices(turn.question, turn.options) if turn.multiple_choice else turn.question
        return replace(self.query(without), question=question, options=())

    def query(self, without: Sequence[Withheld] = ()) -> Query:
        dialog = self.dialog
        sees_image, sees_history = "image" not in without, "history" not in without
        earlier = dialog.turns[: self.round_id - 1] if sees_history else ()
        return Query(
            image_id=dialog.shown_id if sees_image else None,
            image=dialog.image if sees_image else None,
            caption=dialog.caption if sees_history else "",
            history=tuple((turn.question, turn.answer or "") for turn in earlier),
            question=self.turn.question,
            options=tuple(self.turn.options),
            features=dialog.features[dialog.shown_id] if sees_image and dialog.features is not None else None,
            system=dialog.system,
        )


def by_dialog(rounds: Sequence[Round]) -> Iterator[tuple[Dialog, list[Round]]]:
    for _, group in groupby(rounds, key=lambda round_: round_.dialog.image_id):
        members = list(group)
        yield members[0].dialog, members
