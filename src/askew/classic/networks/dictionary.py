"""P2's dictionary scorer (Qi et al. 2020). It reads only the history, and learns which answers people tend to give."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from askew.classic.networks.base import Asked, Network
from askew.classic.networks.blocks import Affine, Lstm
from askew.classic.networks.reuse import KEPT_BYTES, Padded, reused
from askew.classic.networks.sizes import Sizes
from askew.classic.tokens import Tokens


class Dictionary(Network):
    """oᵢ · Σₙ softmaxₙ(w(tanh(Aᵈ(Dₙ) + Aᶜ([mean of the history; oᵢ])))) Dₙ, for an option oᵢ and the table D"""

    def __init__(self, sizes: Sizes, lstm_dropout: float) -> None:
        super().__init__(sizes, lstm_dropout)
        d = sizes.width
        self.history_lstm = Lstm(sizes, lstm_dropout)
        self.table = nn.Parameter(torch.randn(sizes.dictionary, d) / d**0.5)
        self.cue, self.key, self.weigh = Affine(2 * d, d), Affine(d, d), Affine(d, 1)

    def scores(self, rounds: Sequence[Asked], options: Sequence[Tokens], columns: Tensor) -> Tensor:
        self.kept.trim(0 if self.training else KEPT_BYTES)
        entries = Padded.of(self._entry([entry for r in rounds for entry in r.entries]), [r.t for r in rounds])
        histories = entries.values.sum(1) / entries.mask.sum(1, keepdim=True)
        keys, rows = self.key(self.table), []
        # A round at a time, since each takes options × table entries × width numbers.
        for history, own in zip(histories, self._options(options)[columns], strict=True):
            cues = self.cue(torch.cat([history.expand_as(own), own], 1))
            weights = self.weigh(torch.tanh(keys + cues[:, None])).squeeze(2).softmax(1)
            rows.append((own * (weights @ self.table)).sum(1))
        return torch.stack(rows).float()

    @reused()
    def _entry(self, entries: Sequence[Tokens]) -> Tensor:
        return self.history_lstm.read(self.words(entries)).last()
