"""What every network reads, and the decoder that they share: an option scores e · LSTM(option)."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from askew.classic.networks.blocks import Lstm
from askew.classic.networks.reuse import KEPT_BYTES, Kept, Padded, reused
from askew.classic.networks.sizes import Sizes
from askew.classic.tokens import Tokens
from askew.core.dialog import Features


class Image:
    """Regions × channels, or None for a withheld image, which is read as one region of zeros."""

    def __init__(self, features: Features | None) -> None:
        self.features = features
        self._key = b"" if features is None else hashlib.sha256(features.tobytes()).digest()

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Image) and self._key == other._key


class Asked(NamedTuple):
    """Round t of a dialog."""

    image: Image
    entries: tuple[Tokens, ...]  # H₀, the caption, to Hₜ₋₁, the last question with its answer
    questions: tuple[Tokens, ...]  # q₁ to qₜ

    @property
    def question(self) -> Tokens:
        return self.questions[-1]

    @property
    def t(self) -> int:
        return len(self.questions)

    def at(self, t: int) -> "Asked":
        return Asked(self.image, self.entries[:t], self.questions[:t])


class Network(nn.Module):
    closed_caption = False  # whether an end marker follows the caption

    def __init__(self, sizes: Sizes, lstm_dropout: float = 0) -> None:
        super().__init__()
        self.sizes, self.kept = sizes, Kept()
        self.embedding = nn.Embedding(sizes.words, sizes.embedding, padding_idx=0)
        self.option_lstm = Lstm(sizes, lstm_dropout)
        self.word_dropout = 0.0

    def context(self, rounds: Sequence[Asked]) -> Tensor:
        """e: rounds × width"""
        raise NotImplementedError

    def forward(self, rounds: Sequence[Asked], options: Sequence[Tokens]) -> Tensor:
        """Every round's score for every option: rounds × options"""
        self.kept.trim(0 if self.training else KEPT_BYTES)
        scores = self.context(rounds) @ self._options(options).T
        return scores.float()

    def scores(self, rounds: Sequence[Asked], options: Sequence[Tokens], columns: Tensor) -> Tensor:
        """Each round's scores for its own options, whose places in `options` are its row of `columns`."""
        return self.forward(rounds, options).gather(1, columns)

    def train(self, mode: bool = True) -> "Network":
        self.kept.trim(0)  # the weights have changed, or are about to
        return super().train(mode)

    @property
    def device(self) -> torch.device:
        return self.embedding.weight.device

    def words(self, texts: Sequence[Tokens]) -> Padded:
        """E(s)"""
        longest = max(map(len, texts))
        ids = torch.tensor([text + (-1,) * (longest - len(text)) for text in texts], device=self.device)
        vectors = self.embedding(ids.clamp(0))
        if self.training and self.word_dropout:  # the same channels of all a text's words, which is quick to draw
            vectors = vectors * nn.functional.dropout(torch.ones_like(vectors[:, :1]), self.word_dropout)
        return Padded(vectors, ids >= 0)

    @reused()
    def regions(self, images: Sequence[Image]) -> Padded:
        """I: each channel has unit length across the regions of its image."""
        blank = torch.zeros(1, self.sizes.channels)
        rows = [blank if image.features is None else torch.tensor(image.features) for image in images]
        raw = Padded.of(torch.cat(rows).to(self.device, torch.float32), [len(row) for row in rows])
        return raw.with_values(nn.functional.normalize(raw.values, dim=1))

    @reused(len)
    def _options(self, options: Sequence[Tokens]) -> Tensor:
        last = self.option_lstm.read(self.words([option or (0,) for option in options])).last()
        return last * torch.tensor([[bool(option)] for option in options], device=self.device)
