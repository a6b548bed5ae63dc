"""Dialogs as tensors, a batch at a time, so that neither tokens nor features are ever held for all of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from askew.classic.folder import Stored
from askew.classic.networks.base import Asked, Image
from askew.classic.scoring import as_tokens
from askew.classic.tokens import Tokens
from askew.core.dialog import Dialog, ImageId, Round


class Batch(NamedTuple):
    rounds: Sequence[Round]
    asked: list[Asked]
    options: list[Tokens]  # distinct
    columns: Tensor  # rounds × options: places in `options`
    weights: Tensor  # rounds × options: how many options each stands for; 0 where it is left out or padding
    true: Tensor  # rounds

    def table(self, rows: Sequence[Sequence[float]]) -> Tensor:
        """A number for each option of each round, padded with zeros."""
        padded = np.zeros(self.columns.shape, dtype=np.float32)
        for target, row in zip(padded, rows, strict=True):
            target[: len(row)] = row
        return torch.tensor(padded, device=self.columns.device)


def rounds_of(dialog: Dialog, *, dense: bool = False) -> list[Round]:
    rounds = (Round(dialog, number) for number in range(dialog.first_round, len(dialog.turns) + 1))
    return [r for r in rounds if r.turn.answer and r.turn.options and (not dense or any(r.turn.relevance or ()))]


def make_batch(rounds: Sequence[Round], stored: Stored, option_share: float = 1) -> Batch:
    wholes: dict[ImageId, Asked] = {}
    for round_ in rounds:
        if round_.dialog.image_id not in wholes:
            wholes[round_.dialog.image_id] = _whole(round_.dialog, stored)
    lists = [list(round_.turn.options) for round_ in rounds]
    true = np.array([options.index(r.turn.answer or "") for options, r in zip(lists, rounds, strict=True)])

    number: dict[str, int] = {}
    ids = np.full((len(lists), max(map(len, lists))), -1)
    for row, options in zip(ids, lists, strict=True):
        row[: len(options)] = [number.setdefault(option, len(number)) for option in options]
    # Encoding the options is most of a step. So one that few rounds list may sit out, and count for more when in.
    chance = np.minimum(1, option_share * np.bincount(ids[ids >= 0]))
    chance[ids[np.arange(len(ids)), true]] = 1
    kept = torch.rand(len(chance)).numpy() < chance
    columns, weights = (kept.cumsum() - 1).clip(0)[ids], np.where(ids >= 0, (kept / chance)[ids], 0).astype(np.float32)
    return Batch(
        rounds,
        [wholes[round_.dialog.image_id].at(round_.round_id) for round_ in rounds],
        [stored.vocabulary.answer(text) for text, wanted in zip(number, kept, strict=True) if wanted],
        *(torch.tensor(array, device=stored.network.device) for array in (columns, weights, true)),
    )


def _whole(dialog: Dialog, stored: Stored) -> Asked:
    features = dialog.features[dialog.shown_id] if stored.config.features and dialog.features is not None else None
    history = [(turn.question, turn.answer or "") for turn in dialog.turns[:-1]]
    return as_tokens(stored, Image(features), dialog.caption, history, dialog.turns[-1].question)
