"""What the networks are built of. The co-attention blocks are those of MCAN (Yu et al. 2019)."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from askew.classic.networks.reuse import Padded
from askew.classic.networks.sizes import Sizes

DROPOUT = 0.1


class Affine(nn.Linear):
    """With dropout on its input, Kaiming-uniform weights and a bias that starts at zero."""

    def __init__(self, inputs: int, outputs: int, dropout: float = 0) -> None:
        super().__init__(inputs, outputs)
        self.dropout = dropout
        nn.init.kaiming_uniform_(self.weight)
        nn.init.zeros_(self.bias)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(nn.functional.dropout(input, self.dropout, self.training))


class Lstm(nn.LSTM):
    def __init__(self, sizes: Sizes, dropout: float = 0, *, both_ways: bool = False) -> None:
        between = dropout if sizes.lstm_layers > 1 else 0
        super().__init__(
            sizes.embedding, sizes.width, sizes.lstm_layers, batch_first=True, dropout=between, bidirectional=both_ways
        )

    def read(self, words: Padded) -> Padded:
        # Always in full precision: not every back end has an LSTM in bfloat16.
        with torch.autocast(words.values.device.type, enabled=False):
            if not self.bidirectional:  # padding comes after the words, so it changes nothing
                return words.with_values(self(words.values)[0])
            lengths = words.mask.sum(1).cpu()
            packed = pack_padded_sequence(words.values, lengths, batch_first=True, enforce_sorted=False)
            return words.with_values(pad_packed_sequence(self(packed)[0], batch_first=True)[0])


class Norm(nn.Module):
    """Not the usual layer norm: the deviation divides by n − 1, and epsilon is added to it, not to the variance."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.scale, self.shift = nn.Parameter(torch.ones(width)), nn.Parameter(torch.zeros(width))

    def forward(self, x: Tensor) -> Tensor:
        centred = x.float() - x.float().mean(-1, keepdim=True)
        deviation = torch.linalg.vector_norm(centred, dim=-1, keepdim=True) / (x.shape[-1] - 1) ** 0.5
        return torch.addcmul(self.shift, centred / (deviation + 1e-6), self.scale)


class Mlp(nn.Module):
    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.hidden, self.output = nn.Linear(inputs, hidden), nn.Linear(hidden, outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.output.forward(nn.functional.dropout(self.hidden(x).relu(), DROPOUT, self.training))


class Residual(Norm):
    """LN(x + update)"""

    def add(self, x: Tensor, update: Tensor) -> Tensor:
        return self.forward(x + nn.functional.dropout(update, DROPOUT, self.training))


class Attention(nn.Module):
    """X ← LN(X + MH(X, Y))"""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.heads = sizes.heads
        self.query, self.key, self.value, self.merge = (nn.Linear(sizes.width, sizes.width) for _ in range(4))
        self.norm = Residual(sizes.width)

    def forward(self, x: Padded, y: Padded) -> Padded:
        query, key, value = (
            projected.unflatten(-1, (self.heads, -1)).transpose(1, 2)  # items × heads × positions × channels
            for projected in (self.query(x.values), self.key(y.values), self.value(y.values))
        )
        mixed = nn.functional.scaled_dot_product_attention(
            query, key, value, y.mask[:, None, None], DROPOUT * self.training
        )
        return x.with_values(self.norm.add(x.values, self.merge(mixed.transpose(1, 2).flatten(2))))


class FeedForward(nn.Module):
    """X ← LN(X + FFN(X))"""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.mlp, self.norm = Mlp(sizes.width, sizes.feed_forward, sizes.width), Residual(sizes.width)

    def forward(self, x: Padded) -> Padded:
        return x.with_values(self.norm.add(x.values, self.mlp(x.values)))


class Block(nn.Module):
    def __init__(self, sizes: Sizes, *, guided: bool) -> None:
        super().__init__()
        self.own, self.feed = Attention(sizes), FeedForward(sizes)
        if guided:
            self.other = Attention(sizes)


class CoAttention(nn.Module):
    """Co(Y, X) in three steps, since the first two depend on one side only and can be reused."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.guiding = [Block(sizes, guided=False) for _ in range(sizes.layers)]
        self.guided = [Block(sizes, guided=True) for _ in range(sizes.layers)]
        self.guide_blocks, self.guided_blocks = nn.ModuleList(self.guiding), nn.ModuleList(self.guided)

    def guide(self, y: Padded) -> Padded:
        """Y′"""
        for block in self.guiding:
            y = block.feed(block.own(y, y))
        return y

    def begin(self, x: Padded) -> Padded:
        """X, as far as it gets without the guide."""
        return self.guided[0].own.forward(x, x)

    def finish(self, guide: Padded, x: Padded) -> Padded:
        """X′, from Y′ and what `begin` gave."""
        for depth, block in enumerate(self.guided):
            x = block.feed(block.other(block.own(x, x) if depth else x, guide))
        return x


class Pool(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.weigh, self.merge = Mlp(sizes.width, sizes.pool_hidden, 1), nn.Linear(sizes.width, sizes.pool_output)

    def forward(self, x: Padded) -> Tensor:
        return self.merge.forward(x.attended(self.weigh(x.values)))


class Summary(CoAttention):
    """LN(Pool(Y′) + Pool(X′)), from Y′ and what `begin` gave."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.pool_guide, self.pool_guided, self.norm = Pool(sizes), Pool(sizes), Norm(sizes.pool_output)

    def forward(self, guide: Padded, begun: Padded) -> Tensor:
        return self.norm.forward(self.pool_guide(guide) + self.pool_guided(self.finish(guide, begun)))


def choose(logits: Tensor, temperature: float, training: bool) -> Tensor:
    """One-hot over the last axis: a straight-through Gumbel sample in training, or else the first of the largest."""
    if training:
        return nn.functional.gumbel_softmax(logits.float(), temperature, hard=True)
    return nn.functional.one_hot(logits.argmax(-1), logits.shape[-1]).float()
