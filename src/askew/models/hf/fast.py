"""The fast path: all wordings, options and answers of a call are branches of a tree on the cached chat."""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import torch

from askew.core.dialog import Query
from askew.models.hf.network import Network, Written
from askew.models.hf.prefix import Prefix
from askew.models.hf.scoring import Scorer
from askew.models.hf.template import Answered, Template
from askew.models.hf.tree import Tree, in_groups
from askew.models.hf.writing import grow

log = logging.getLogger("askew")
T = TypeVar("T")
MAX_TREE, MIN_TREE = 4096, 64  # nodes


class TreePasses:
    def __init__(self, network: Network, template: Template) -> None:
        self._network, self._template, self._prefix = network, template, Prefix(network, template)
        self._most = MAX_TREE

    def score(self, queries: list[Query]) -> list[list[list[float]]]:
        return self._within_memory(lambda: self._score(queries))

    def bounds(self, queries: list[Query], defended: str, likely: Sequence[str]) -> list[list[float]]:
        """For rewordings of one round. See `Pruner`."""
        return self._within_memory(lambda: self._bounds(queries, defended, likely))

    def write(self, queries: list[Query], most: int) -> list[Written]:
        return self._within_memory(lambda: self._write(queries, most))

    def _within_memory(self, work: Callable[[], T]) -> T:
        while True:
            try:
                with self._prefix.guarded():
                    return work()
            except torch.OutOfMemoryError:
                if self._most <= MIN_TREE:
                    self._most = MAX_TREE  # the batch was not to blame
                    raise
                self._most //= 2
                log.info("The device ran out of memory, so batches now have at most %d tokens.", self._most)

    def _tree(self) -> Tree:
        return Tree(self._network, self._prefix, self._most)

    def _answered(self, queries: list[Query]) -> Iterator[dict[int, list[Answered]]]:
        """For each photo in turn, by a query's number: its options, each after what the prefix lacks of the chat."""
        replies = [[self._template.reply(option) for option in query.options] for query in queries]
        # The cache must stop short of the tokens that an option replaces.
        spare = max(reply.replaces for row in replies for reply in row)
        room = spare + max(len(reply.tokens) for row in replies for reply in row)
        prompts = [self._template.prompt(query) for query in queries]
        for rests in self._prefix.by_photo(queries, [prompt[: len(prompt) - spare] for prompt in prompts], room):
            yield {
                n: [reply.after(prompts[n][-len(rest) - spare :]) for reply in replies[n]] for n, rest in rests.items()
            }

    def _score(self, queries: list[Query]) -> list[list[list[float]]]:
        found: dict[int, list[list[float]]] = {}
        for rows in self._answered(queries):
            chats = list(dict.fromkeys(chat for row in rows.values() for chat in row))
            known: dict[Answered, list[float]] = {}
            # Every node pays for attention to the whole tree, so a tree is only a few times the size of a prompt.
            size = min(self._most, max(512, 4 * max(len(chat.prompt) for chat in chats)))
            for numbers in in_groups([prompt + answer[:-1] for prompt, answer in chats], size):
                group = [chats[n] for n in numbers]
                scorer = Scorer(self._tree(), group)
                scorer.read(group)
                known |= {chat: scorer.known(chat) for chat in group}
            found |= {n: [known[chat] for chat in row] for n, row in rows.items()}
        return [found[n] for n in range(len(queries))]

    def _bounds(self, queries: list[Query], defended: str, likely: Sequence[str]) -> list[list[float]]:
        options = queries[0].options
        found: dict[int, list[float]] = {}
        first = [options.index(option) for option in (defended, *likely)]
        rivals = [at for at, option in enumerate(options) if option != defended]
        for rows in self._answered(queries):
            numbers = list(rows)
            # The search for the best option takes most of the room.
            for group in in_groups([rows[n][0].prompt for n in numbers], self._most // 8):
                chosen = {numbers[at]: rows[numbers[at]] for at in group}
                scorer = Scorer(self._tree(), (chat for row in chosen.values() for chat in row))
                scorer.settle(
                    [row[at] for row in chosen.values() for at in first],
                    [[row[at] for at in rivals] for row in chosen.values()],
                )
                found |= {n: [sum(scorer.known(chat)) for chat in row] for n, row in chosen.items()}
        return [found[n] for n in range(len(queries))]

    def _write(self, queries: list[Query], most: int) -> list[Written]:
        found: dict[int, Written] = {}
        for rests in self._prefix.by_photo(queries, [self._template.prompt(query) for query in queries], most):
            answers = {rest: Written([], []) for rest in rests.values()}
            # Answers that outgrow their tree go on in new trees, with fewer in each.
            while going := [rest for rest, answer in answers.items() if self._network.goes_on(answer, most)]:
                for group in in_groups([rest + tuple(answers[rest].tokens) for rest in going], self._most // 2):
                    grow(self._network, self._tree(), {going[n]: answers[going[n]] for n in group}, most, self._most)
            found |= {n: answers[rest] for n, rest in rests.items()}
        return [found[n] for n in range(len(queries))]
