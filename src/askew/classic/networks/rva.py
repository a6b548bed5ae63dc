"""Recursive visual attention (Niu et al. 2019): an ambiguous question looks where an earlier one looked."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from askew.classic.networks.base import Asked, Image, Network
from askew.classic.networks.blocks import Affine, Lstm, choose
from askew.classic.networks.reuse import Padded, reused
from askew.classic.networks.sizes import Sizes
from askew.classic.tokens import Tokens

DROPOUT, LSTM_DROPOUT = 0.3, 0.5


class Gated(nn.Module):
    """G(x) = tanh(A_y(x)) ⊙ σ(A_g(x))"""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.value, self.gate = Affine(inputs, outputs), Affine(inputs, outputs)

    def forward(self, x: Tensor) -> Tensor:
        x = nn.functional.dropout(x, DROPOUT, self.training)
        return torch.tanh(self.value(x)) * torch.sigmoid(self.gate(x))


class Weigh(Affine):
    """w(unit(x))"""

    def __init__(self, inputs: int, outputs: int = 1) -> None:
        super().__init__(inputs, outputs, DROPOUT)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(nn.functional.normalize(input.float(), dim=-1))


def _ends(states: Padded) -> Tensor:
    """The forward half at the last token, and the backward half at the first."""
    return torch.cat([states.last().chunk(2, 1)[0], states.values[:, 0].chunk(2, 1)[1]], 1)


class Rva(Network):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes, LSTM_DROPOUT)
        d, words, channels = sizes.width, sizes.embedding, sizes.channels
        self.question_lstm = Lstm(sizes, LSTM_DROPOUT, both_ways=True)
        self.history_lstm = Lstm(sizes, LSTM_DROPOUT, both_ways=True)
        self.refer_gate, self.refer_weigh = Gated(2 * d, d), Weigh(d)
        self.answer_gate, self.answer_weigh = Gated(2 * d, d), Weigh(d)
        self.look_image, self.look_words, self.look_weigh = Gated(channels, d), Gated(words, d), Weigh(d)
        self.infer_gate, self.infer = Gated(words, d), Weigh(d, 2)
        self.pair_entry, self.pair_question = Gated(2 * d, d), Gated(2 * d, d)
        self.pair_match, self.pair = nn.Sequential(Affine(2 * d, d, DROPOUT), Affine(d, 1, DROPOUT)), Affine(2, 1)
        self.recall_entry, self.recall_question, self.recall_weigh = Gated(2 * d, d), Gated(2 * d, d), Weigh(d)
        self.filter, self.fuse = Affine(words, channels, DROPOUT), Affine(channels + words + 2 * d, d, DROPOUT)

    def context(self, rounds: Sequence[Asked]) -> Tensor:
        questions, lengths = [r.question for r in rounds], [r.t for r in rounds]
        entries = [entry for r in rounds for entry in r.entries]
        states = self._question_states(questions)
        y = self.words(questions).attended(self.answer_weigh(self.answer_gate(states.values)))
        seen = (self._attention(rounds) * self.regions([r.image for r in rounds]).values).sum(1)
        v = seen * torch.sigmoid(self.filter(y))
        keys = Padded.of(self._entry_to_recall(entries), lengths).values
        logits = self.recall_weigh(keys * self.recall_question(_ends(states))[:, None])
        b = Padded.of(self._entry(entries), lengths).attended(logits)
        return torch.tanh(self.fuse(torch.cat([v, y, b], 1)))

    def _attention(self, rounds: Sequence[Asked]) -> Tensor:
        """α: rounds × regions × 1. It is worked out round by round, since each may fall back on an earlier one."""
        chain = list(dict.fromkeys(r.at(t) for r in rounds for t in range(1, r.t + 1)))
        self._own_look([(r.question, r.image) for r in chain] + [(r.entries[0], r.image) for r in rounds])
        self._shares(chain)
        for t in range(1, max(r.t for r in rounds) + 1):
            self._attention_in_turn([r for r in chain if r.t == t])
        return self._attention_in_turn(rounds).values

    @reused()
    def _attention_in_turn(self, rounds: Sequence[Asked]) -> Padded:
        """For rounds of one t: Look(xₜ), and then α₀ = Look(caption) to αₜ₋₁, each by its share."""
        own = self._own_look([(r.question, r.image) for r in rounds])
        looks = [own, self._own_look([(r.entries[0], r.image) for r in rounds])]
        looks += [self._attention_in_turn([r.at(j) for r in rounds]) for j in range(1, rounds[0].t)]
        shares = self._shares(rounds).values[..., None]  # rounds × looks × 1 × 1
        return own.with_values((shares * torch.stack([look.values for look in looks], 1)).sum(1))

    @reused()
    def _shares(self, rounds: Sequence[Asked]) -> Padded:
        """All on the round's own look if λ₀ ≥ λ₁; or else λ₀ on that, and λ₁ on the look of the paired round j*."""
        questions = [r.question for r in rounds]
        logits = self.infer(self.infer_gate(self._referring_words(questions)))
        weights, recurse = logits.softmax(1), choose(logits, 1, self.training)[:, 1:]

        entries = Padded.of(self._entry_to_pair([e for r in rounds for e in r.entries]), [r.t for r in rounds])
        question = self.pair_question(_ends(self._question_states(questions)))[:, None].expand_as(entries.values)
        match = self.pair_match(torch.cat([entries.values, question], 2))
        distance = entries.mask.sum(1, keepdim=True) - torch.arange(match.shape[1], device=self.device)
        merit = self.pair(torch.cat([match, distance[..., None].to(match.dtype)], 2))[..., 0]
        paired = choose(merit.masked_fill(~entries.mask, -torch.inf), 1, self.training)

        shares = torch.cat([1 - recurse + recurse * weights[:, :1], recurse * weights[:, 1:] * paired], 1)
        return Padded(shares[..., None], torch.cat([entries.mask[:, :1], entries.mask], 1))

    @reused()
    def _own_look(self, items: Sequence[tuple[Tokens, Image]]) -> Padded:
        """Look(Words_ref(s))"""
        texts, images = zip(*items, strict=True)
        regions, words = self._regions_to_look(images), self.look_words(self._referring_words(texts))
        return regions.with_values(regions.softmax(self.look_weigh(regions.values * words[:, None])))

    @reused()
    def _regions_to_look(self, images: Sequence[Image]) -> Padded:
        regions = self.regions(images)
        return regions.with_values(self.look_image(regions.values))

    @reused()
    def _referring_words(self, texts: Sequence[Tokens]) -> Tensor:
        return self.words(texts).attended(self.refer_weigh(self.refer_gate(self._question_states(texts).values)))

    @reused()
    def _question_states(self, texts: Sequence[Tokens]) -> Padded:
        return self.question_lstm.read(self.words(texts))

    @reused()
    def _entry(self, entries: Sequence[Tokens]) -> Tensor:
        return _ends(self.history_lstm.read(self.words(entries)))

    @reused()
    def _entry_to_pair(self, entries: Sequence[Tokens]) -> Tensor:
        return self.pair_entry.forward(self._entry(entries))

    @reused()
    def _entry_to_recall(self, entries: Sequence[Tokens]) -> Tensor:
        return self.recall_entry.forward(self._entry(entries))
