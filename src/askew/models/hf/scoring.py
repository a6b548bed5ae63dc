"""The log-probabilities of options, read from a tree: all of them, or only as many as decide the best."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import inf

from askew.models.hf.network import Tokens
from askew.models.hf.template import Answered
from askew.models.hf.tree import Tree

# A pass costs as much as a dozen more tokens in it, so the search reads a little more than it is sure to need.
AHEAD, WIDEST = 2, 12


class Scorer:
    def __init__(self, tree: Tree, chats: Iterable[Answered]) -> None:
        self._tree = tree
        self._following: dict[Tokens, set[int]] = defaultdict(set)  # the tokens that options go on with, by node
        self._found: dict[Tokens, dict[int, float]] = {}
        for prompt, answer in chats:
            for depth, token in enumerate(answer):
                self._following[prompt + answer[:depth]].add(token)

    def known(self, chat: Answered) -> list[float]:
        """The log-probabilities of the answer's tokens, as far as they have been read."""
        row = []
        for depth, token in enumerate(chat.answer):
            if (following := self._found.get(chat.prompt + chat.answer[:depth])) is None:
                break
            row.append(following[token])
        return row

    def read(self, chats: Iterable[Answered]) -> None:
        """Find the log-probabilities of each answer, or start of one."""
        starts = (prompt + answer[:depth] for prompt, answer in chats for depth in range(len(answer)))
        for nodes, logits in self._tree.read(node for node in starts if node not in self._found):
            picks = [(row, token) for row, node in enumerate(nodes) for token in self._following[node]]
            rows, tokens = map(list, zip(*picks, strict=True))
            values = logits[rows, tokens] - logits.logsumexp(-1)[rows]
            for (row, token), value in zip(picks, values.tolist(), strict=True):
                self._found.setdefault(nodes[row], {})[token] = value

    def settle(self, first: Sequence[Answered], races: Sequence[Sequence[Answered]]) -> None:
        """Read the `first` answers whole, and of each race only as much as it takes to be sure of its winner.

        A sum of log-probabilities only falls, so an answer whose start is below a finished rival cannot overtake it.
        """
        wanted = first
        while wanted:
            self.read(wanted)
            wanted = [start for rivals in races for start in self._in_the_running(rivals)]

    def _in_the_running(self, rivals: Sequence[Answered]) -> list[Answered]:
        rows = {chat: self.known(chat) for chat in rivals}
        best = max((sum(row) for chat, row in rows.items() if len(row) == len(chat.answer)), default=-inf)
        unfinished = [chat for chat, row in rows.items() if len(row) < len(chat.answer) and sum(row) >= best]
        unfinished.sort(key=lambda chat: (-sum(rows[chat]), len(chat.answer)))
        return [Answered(chat.prompt, chat.answer[: len(rows[chat]) + AHEAD]) for chat in unfinished[:WIDEST]]
