"""P1 (Qi et al. 2020). Earlier turns reach the answer through one number: the balance of two looks at the image."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import torch
from torch import Tensor, nn

from askew.classic.networks.base import Asked, Image, Network
from askew.classic.networks.blocks import Affine, Lstm
from askew.classic.networks.dictionary import Dictionary
from askew.classic.networks.reuse import Padded, reused
from askew.classic.networks.sizes import Sizes
from askew.classic.tokens import Tokens

DROPOUT, LSTM_DROPOUT = 0.25, 0.4
EXPERTS = 3
DICTIONARY_WEIGHT = 0.1
Part: TypeAlias = Literal["both", "p1", "dictionary"]


def _affine(inputs: int, outputs: int) -> Affine:
    return Affine(inputs, outputs, DROPOUT)


def _mixer(width: int, outputs: int) -> nn.Module:
    layers = _affine(2 * width, width), nn.LeakyReLU(), _affine(width, outputs), nn.LeakyReLU()
    return nn.Sequential(*layers, nn.Softmax(1))


class Words(nn.Module):
    """T(Σₙ softmaxₙ(w(tanh(A(Sₙ) + Aˣ(x) + Aᶜ(c)))) E(s)ₙ)"""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.state, self.cue, self.caption = (_affine(sizes.width, sizes.width) for _ in range(3))
        self.weigh, self.output = _affine(sizes.width, 1), _affine(sizes.embedding, sizes.width)

    def forward(self, words: Padded, keys: Padded, cue: Tensor, caption: Tensor) -> Tensor:
        """`keys` is A(S), which can be reused."""
        logits = self.weigh(torch.tanh(keys.values + (self.cue(cue) + self.caption(caption))[:, None]))
        return self.output.forward(words.attended(logits))


class Look(nn.Module):
    """Σₖ softmaxₖ(w(tanh(Aⁱ(Iₖ) ⊙ A(x)))) Iₖ"""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.region, self.cue = _affine(sizes.channels, sizes.width), _affine(2 * sizes.width, sizes.width)
        self.weigh = _affine(sizes.width, 1)

    def forward(self, regions: Padded, keys: Tensor, cue: Tensor) -> Tensor:
        """`keys` is Aⁱ(I), which can be reused."""
        return regions.attended(self.weigh(torch.tanh(keys * self.cue(cue)[:, None])))


class P1(Network):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes, LSTM_DROPOUT)
        d = sizes.width
        self.question_lstm, self.caption_lstm, self.history_lstm = (Lstm(sizes, LSTM_DROPOUT) for _ in range(3))
        self.recall_entry, self.recall_question, self.recall_weigh = _affine(d, d), _affine(d, d), _affine(d, 1)
        self.question_words, self.caption_words = Words(sizes), Words(sizes)
        self.question_look, self.caption_look = Look(sizes), Look(sizes)
        self.balance, self.mix = _mixer(d, 2), _mixer(d, EXPERTS)
        self.project_image = _affine(sizes.channels, d)
        self.experts = nn.ModuleList(_affine(3 * d + sizes.channels, d) for _ in range(EXPERTS))
        self.dictionary = Dictionary(sizes, LSTM_DROPOUT) if sizes.dictionary else None
        self.part: Part = "both"  # a stage of training may use only one

    def scores(self, rounds: Sequence[Asked], options: Sequence[Tokens], columns: Tensor) -> Tensor:
        if self.dictionary is None or self.part == "p1":
            return super().scores(rounds, options, columns)
        prior = self.dictionary.scores(rounds, options, columns)
        return (
            prior if self.part == "dictionary" else super().scores(rounds, options, columns) + DICTIONARY_WEIGHT * prior
        )

    def context(self, rounds: Sequence[Asked]) -> Tensor:
        questions, captions = [r.question for r in rounds], [r.entries[0] for r in rounds]
        states = self._question(questions)
        u, c = states.last(), self._caption(captions).last()
        y = self.question_words(
            self.words(questions), states.with_values(self.question_words.state(states.values)), u, c
        )

        entries, lengths = [entry for r in rounds for entry in r.entries], [r.t for r in rounds]
        keys = Padded.of(self._entry_key(entries), lengths).values + self.recall_question(u)[:, None]
        b = Padded.of(self._entry(entries), lengths).attended(self.recall_weigh(torch.tanh(keys)))

        caption = self.words(captions), self._caption_keys(captions)
        u_plus, c_plus = torch.cat([u, y], 1), torch.cat([c, self.caption_words(*caption, u, c)], 1)
        g = self.balance(torch.cat([y, self.caption_words(*caption, b, c)], 1))

        images = [r.image for r in rounds]
        regions, (for_question, for_caption) = self.regions(images), self._region_keys(images).values.chunk(2, 2)
        v = g[:, :1] * self.question_look(regions, for_question, u_plus)
        v = v + g[:, 1:] * self.caption_look(regions, for_caption, c_plus)

        z = torch.cat([u_plus, v, u * self.project_image(v)], 1)
        experts = nn.functional.leaky_relu(torch.stack([expert(z) for expert in self.experts], 1))
        return torch.sum(self.mix(u_plus)[..., None] * experts, 1)

    @reused()
    def _question(self, questions: Sequence[Tokens]) -> Padded:
        return self.question_lstm.read(self.words(questions))

    @reused()
    def _caption(self, captions: Sequence[Tokens]) -> Padded:
        return self.caption_lstm.read(self.words(captions))

    @reused()
    def _caption_keys(self, captions: Sequence[Tokens]) -> Padded:
        states = self._caption(captions)
        return states.with_values(self.caption_words.state(states.values))

    @reused()
    def _entry(self, entries: Sequence[Tokens]) -> Tensor:
        return self.history_lstm.read(self.words(entries)).last()

    @reused()
    def _entry_key(self, entries: Sequence[Tokens]) -> Tensor:
        return self.recall_entry.forward(self._entry(entries))

    @reused()
    def _region_keys(self, images: Sequence[Image]) -> Padded:
        regions = self.regions(images)
        keys = [look.region(regions.values) for look in (self.question_look, self.caption_look)]
        return regions.with_values(torch.cat(keys, 2))
