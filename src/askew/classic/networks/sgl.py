"""Sparse graph learning (Kang et al. 2021): each question picks the earlier turns that it depends on."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from askew.classic.networks.base import Asked, Image, Network
from askew.classic.networks.blocks import FeedForward, Lstm, Mlp, Residual, Summary, choose
from askew.classic.networks.reuse import Padded, reused
from askew.classic.networks.sizes import Sizes
from askew.classic.tokens import Tokens

EDGE_HEADS, UPDATES, TEMPERATURE = 8, 2, 0.5


class Update(nn.Module):
    """Z ← LN(Z + W Z), then Z ← LN(Z + FFN(Z))"""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.norm, self.feed = Residual(sizes.width), FeedForward(sizes)

    def forward(self, nodes: Padded, weights: Tensor) -> Padded:
        return self.feed.forward(nodes.with_values(self.norm.add(nodes.values, weights @ nodes.values)))


class Sgl(Network):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        d, head = sizes.width, sizes.width // EDGE_HEADS
        self.project_image, self.output = nn.Linear(sizes.channels, d), nn.Linear(d, d)
        self.question_lstm, self.question_net = Lstm(sizes), Summary(sizes)
        self.history_lstm, self.history_net = Lstm(sizes), Summary(sizes)
        self.edge_query, self.edge_key, self.edge_open = nn.Linear(d, d), nn.Linear(d, d), Mlp(head, head // 2, 2)
        self.updates = nn.ModuleList(Update(sizes) for _ in range(UPDATES))

    def context(self, rounds: Sequence[Asked]) -> Tensor:
        """The nodes are n₀ to nₜ₋₁ and then uₜ. Node τ has the edges that question τ chose in its own round."""
        lengths = [r.t for r in rounds]
        rows = self.edges([r.at(t) for r in rounds for t in range(1, r.t + 1)]).values[..., 0]
        weights = nn.functional.pad(Padded.of(rows, lengths).values, (0, 1, 1, 0))  # rounds × nodes × nodes

        earlier = self._entry_node([(entry, r.image) for r in rounds for entry in r.entries]).split(lengths)
        asked = self._question_node([(r.question, r.image) for r in rounds]).split(1)
        in_order = [part for pair in zip(earlier, asked, strict=True) for part in pair]
        nodes = Padded.of(torch.cat(in_order), [t + 1 for t in lengths])
        for update in self.updates:
            nodes = update(nodes, weights)
        return torch.tanh(self.output(nodes.last()))

    @reused()
    def edges(self, rounds: Sequence[Asked]) -> Padded:
        """From a round's question to each entry: its weight, and the share of heads in which it is open."""
        keys = self._entry_key([(entry, r.image) for r in rounds for entry in r.entries])
        entries = Padded.of(keys, [r.t for r in rounds])
        queries = self.edge_query(self._question_node([(r.question, r.image) for r in rounds]))
        z = (queries[:, None] * entries.values).unflatten(2, (EDGE_HEADS, -1))  # rounds × entries × heads × channels
        opened = choose(self.edge_open(z), TEMPERATURE, self.training)[..., 1] * entries.mask[..., None]
        strength = (opened * z.float().sum(3) / z.shape[3] ** 0.5) ** 2
        weight = (strength / strength.sum(1, keepdim=True).clamp(1e-24)).mean(2)
        return entries.with_values(torch.stack([weight, opened.mean(2)], 2))

    @reused()
    def _question_node(self, items: Sequence[tuple[Tokens, Image]]) -> Tensor:
        questions, images = zip(*items, strict=True)
        guide = self.question_net.guide(self.question_lstm.read(self.words(questions)))
        return self.question_net.forward(guide, self._image_begun_for_questions(images))

    @reused()
    def _entry_node(self, items: Sequence[tuple[Tokens, Image]]) -> Tensor:
        entries, images = zip(*items, strict=True)
        guide = self.history_net.guide(self.history_lstm.read(self.words(entries)))
        return self.history_net.forward(guide, self._image_begun_for_history(images))

    @reused()
    def _entry_key(self, items: Sequence[tuple[Tokens, Image]]) -> Tensor:
        return self.edge_key.forward(self._entry_node(items))

    @reused()
    def _image(self, images: Sequence[Image]) -> Padded:
        """Padding is masked. The authors' program reads it as regions, so its scores depend on the batch."""
        regions = self.regions(images)
        return regions.with_values(self.project_image(regions.values))

    @reused()
    def _image_begun_for_questions(self, images: Sequence[Image]) -> Padded:
        return self.question_net.begin(self._image(images))

    @reused()
    def _image_begun_for_history(self, images: Sequence[Image]) -> Padded:
        return self.history_net.begin(self._image(images))
