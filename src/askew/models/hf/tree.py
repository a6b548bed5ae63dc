"""Many continuations of one cached chat as a prefix tree, so that no token is read twice and nothing is copied."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from askew.models.chat import shared_length
from askew.models.hf.network import Network, PastTheWindow, Tokens
from askew.models.hf.prefix import Prefix

MAX_PASS = 768  # tokens
MAX_LOGITS = 1 << 26  # in one pass: 256 MiB


class Tree:
    """A node is the tokens that lead to it from the prefix. It sees the prefix, its ancestors and itself.

    The nodes lie one after another in the prefix's own cache, and an attention mask keeps the branches apart.
    """

    def __init__(self, network: Network, prefix: Prefix, most: int) -> None:
        prefix.rewind()
        self._network, self._prefix = network, prefix
        self._pass = max(1, min(MAX_PASS, most, MAX_LOGITS // network.vocabulary))
        self._sees: dict[Tokens, NDArray[np.bool_]] = {(): np.zeros(0, bool)}  # which of the nodes up to itself
        self.size = 0

    def read(self, ends: Iterable[Tokens]) -> Iterator[tuple[list[Tokens], torch.Tensor]]:
        """Add these nodes and the way to them. Each pass gives some of them with their logits: nodes × vocabulary."""
        wanted = dict.fromkeys(ends)
        fresh: dict[Tokens, None] = {}  # parents come before their children
        for end in wanted:
            known = len(end) - 1
            while end[:known] not in self._sees and end[:known] not in fresh:
                known -= 1
            fresh.update(dict.fromkeys(end[:length] for length in range(known + 1, len(end) + 1)))
        nodes = list(fresh)
        for start in range(0, len(nodes), self._pass):
            part = nodes[start : start + self._pass]
            last = [node for node in part if node in wanted]
            logits = self._add([node for node in part if node not in wanted] + last, max(1, len(last)))
            if last:
                yield last, logits

    def _add(self, nodes: list[Tokens], last: int) -> torch.Tensor:
        """Only the `last` nodes get logits."""
        network, cached = self._network, len(self._prefix)
        if network.window and cached + max(map(len, nodes)) > network.window:
            raise PastTheWindow
        sees = np.zeros((len(nodes), self.size + len(nodes)), bool)
        for row in sorted(range(len(nodes)), key=lambda row: len(nodes[row])):
            ancestors = self._sees[nodes[row][:-1]]
            sees[row, : len(ancestors)] = ancestors
            sees[row, self.size + row] = True
            self._sees[nodes[row]] = sees[row]
        self.size += len(nodes)
        mask = torch.zeros(len(nodes), cached + self.size, dtype=network.dtype)
        mask[:, cached:].masked_fill_(torch.from_numpy(~sees), torch.finfo(network.dtype).min)
        tokens, depths = [node[-1] for node in nodes], [len(node) - 1 for node in nodes]
        return self._prefix.logits(last, self._prefix.cache, tokens, depths, attention_mask=mask[None, None])


def in_groups(branches: Sequence[Tokens], most: int) -> Iterator[list[int]]:
    """The branches' numbers, in groups whose trees have at most so many nodes. A longer branch stands alone."""
    group: list[int] = []
    size = 0
    for n in sorted(range(len(branches)), key=branches.__getitem__):
        size += len(branches[n]) - (shared_length(branches[n], branches[group[-1]]) if group else 0)
        if group and size > most:
            yield group
            group, size = [], len(branches[n])
        group.append(n)
    if group:
        yield group
