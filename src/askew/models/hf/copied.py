"""The cached path, for networks that cannot read a tree: each option and answer continues a copy of the cache."""

from copy import deepcopy

from askew.core.dialog import Query
from askew.models.hf.network import Network, Tokens, Written, log_probabilities
from askew.models.hf.prefix import CopiedPrefix
from askew.models.hf.template import Template


class CopiedPasses:
    def __init__(self, network: Network, template: Template) -> None:
        self._network, self._template, self._prefix = network, template, CopiedPrefix(network, template)

    def score(self, queries: list[Query]) -> list[list[list[float]]]:
        asked = [query for query in queries for _ in query.options]
        chats = [self._template.finished(query, option) for query in queries for option in query.options]
        found: dict[int, list[float]] = {}
        with self._prefix.guarded():
            room = max(len(answer) for _, answer in chats)
            for rests in self._prefix.by_photo(asked, [prompt for prompt, _ in chats], room):
                found |= {n: self._score(rest, chats[n][1]) for n, rest in rests.items()}
        rows = (found[n] for n in range(len(chats)))
        return [[next(rows) for _ in query.options] for query in queries]

    def write(self, queries: list[Query], most: int) -> list[Written]:
        found: dict[int, Written] = {}
        with self._prefix.guarded():
            for rests in self._prefix.by_photo(queries, [self._template.prompt(query) for query in queries], most):
                found |= {n: self._write(rest, most) for n, rest in rests.items()}
        return [found[n] for n in range(len(queries))]

    def _score(self, rest: Tokens, answer: Tokens) -> list[float]:
        tokens = rest + answer[:-1]
        logits = self._prefix.logits(len(answer), deepcopy(self._prefix.cache), tokens, range(len(tokens)))
        return log_probabilities(logits, list(answer))

    def _write(self, rest: Tokens, most: int) -> Written:
        cache, written, fresh, depth = deepcopy(self._prefix.cache), Written([], []), list(rest), 0
        while self._network.goes_on(written, most):
            logits = self._prefix.logits(1, cache, fresh, range(depth, depth + len(fresh)))
            depth, fresh = depth + len(fresh), [int(logits.argmax())]
            written.tokens.extend(fresh)
            written.log_probabilities.extend(log_probabilities(logits, fresh))
        return written
