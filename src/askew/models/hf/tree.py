"""Prompts and answers as one prefix tree after the cached chat, so that no token is read twice."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch

Tokens = tuple[int, ...]
# A pass costs as much as a dozen more tokens in it, so the search reads a little more than it is sure to need.
AHEAD, WIDEST = 2, 12


class Tree:
    """A node is the tokens that lead to it from the cache. It sees the cache, its ancestors and itself."""

    def __init__(self, forward: Callable[..., Any], network: Any, cached: int, answers: Iterable[Tokens]) -> None:
        self._forward, self._network, self._cached = forward, network, cached
        self._size = cached
        self._sees: dict[Tokens, list[int]] = {(): []}  # places in the cache, past the chat
        self._following: dict[Tokens, set[int]] = defaultdict(set)  # by the start of an answer
        self._found: dict[tuple[Tokens, Tokens], dict[int, float]] = {}
        for answer in answers:
            for depth, token in enumerate(answer):
                self._following[answer[:depth]].add(token)

    def known(self, prompt: Tokens, answer: Tokens) -> list[float]:
        """The log-probabilities of the answer's tokens, as far as they have been read."""
        row = []
        for depth, token in enumerate(answer):
            if (following := self._found.get((prompt, answer[:depth]))) is None:
                break
            row.append(following[token])
        return row

    def read(self, answers: Iterable[tuple[Tokens, Tokens]]) -> None:
        """One pass, which finds the log-probabilities of each answer, or start of one, after its prompt."""
        starts = ((prompt, answer[:depth]) for prompt, answer in answers for depth in range(len(answer)))
        wanted = [start for start in dict.fromkeys(starts) if start not in self._found]
        ends = dict.fromkeys(prompt + start for prompt, start in wanted)
        prompts = dict.fromkeys(prompt for prompt, _ in wanted if prompt not in self._sees)
        on_the_way = dict.fromkeys(prompt[:n] for prompt in prompts for n in range(1, len(prompt)))
        # Those whose logits are wanted come last, so that the others' are never computed.
        nodes = [node for node in on_the_way if node not in ends and node not in self._sees] + list(ends)

        place = {node: number for number, node in enumerate(nodes, self._size)}
        self._size += len(nodes)
        dtype, device = self._network.dtype, self._network.device
        mask = torch.full((len(nodes), self._size), torch.finfo(dtype).min, dtype=dtype)
        mask[:, : self._cached] = 0
        for node in sorted(nodes, key=len):
            self._sees[node] = [*self._sees[node[:-1]], place[node]]
        for row, node in zip(mask, nodes, strict=True):
            row[self._sees[node]] = 0
        logits = self._forward(
            input_ids=torch.tensor([[node[-1] for node in nodes]], device=device),
            position_ids=torch.tensor([[self._cached + len(node) - 1 for node in nodes]], device=device),
            attention_mask=mask[None, None].to(device),
            logits_to_keep=len(ends),
        ).logits[0, -len(ends) :]  # ends × vocabulary

        row_of = {node: number for number, node in enumerate(ends)}
        picks = [(key, row_of[key[0] + key[1]], token) for key in wanted for token in self._following[key[1]]]
        keys, rows, tokens = map(list, zip(*picks, strict=True))
        values = logits[rows, tokens].float() - logits.float().logsumexp(-1)[rows]
        for key, token, value in zip(keys, tokens, values.tolist(), strict=True):
            self._found.setdefault(key, {})[token] = value

    def settle(self, prompts: Sequence[Tokens], rivals: Sequence[Tokens], first: Sequence[Tokens]) -> None:
        """Read the `first` answers whole, and of the rivals only as much as it takes to be sure of the best.

        A sum of log-probabilities only falls, so an answer whose start is below a finished rival cannot overtake it.
        """
        wanted = [(prompt, answer) for prompt in prompts for answer in first]
        while wanted:
            self.read(wanted)
            wanted = [(prompt, start) for prompt in prompts for start in self._in_the_running(prompt, rivals)]

    def _in_the_running(self, prompt: Tokens, rivals: Sequence[Tokens]) -> list[Tokens]:
        rows = {answer: self.known(prompt, answer) for answer in rivals}
        best = max((sum(row) for answer, row in rows.items() if len(row) == len(answer)), default=-torch.inf)
        unfinished = [answer for answer, row in rows.items() if len(row) < len(answer) and sum(row) >= best]
        unfinished.sort(key=lambda answer: (-sum(rows[answer]), len(answer)))
        return [answer[: len(rows[answer]) + AHEAD] for answer in unfinished[:WIDEST]]
