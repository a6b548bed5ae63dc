"""One row of scores as a ranking. Position in the option list never decides anything."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Scores: TypeAlias = NDArray[np.float64]


class Ranking:
    """Options with the same text are one answer, which has the best score of its copies."""

    def __init__(self, options: Sequence[str], scores: Sequence[float] | Scores) -> None:
        self.options = options
        self.row: list[float] = np.asarray(scores, dtype=np.float64).tolist()
        self.score = _best_by_text(options, self.row)

    def top(self, true_answer: str | None = None) -> str:
        """The best answer. A tie counts against the true one; other ties go by text."""
        best = max(self.row)
        return min((text for text, s in self.score.items() if s == best), key=lambda t: (t == true_answer, t))

    def rank(self, answer: str) -> int:
        """From 1; a tie counts against the answer."""
        own = self.score[answer]
        return sum(score >= own for score in self.score.values())

    def log_probability(self, answer: str) -> float:
        return self.score[answer] - _log_sum_exp(list(self.score.values()))

    def log_odds(self, answer: str) -> float:
        """Rises and falls with the answer's probability, but does not saturate near 0 and 1."""
        rivals = [score for text, score in self.score.items() if text != answer]
        return self.score[answer] - _log_sum_exp(rivals) if rivals else 0.0

    def margin(self, answer: str) -> float:
        """Its lead over its best rival."""
        rivals = [score for text, score in self.score.items() if text != answer]
        return self.score[answer] - max(rivals) if rivals else 0.0

    def ndcg(self, relevance: Sequence[float]) -> float | None:
        """Over the top k answers, k being the number that are relevant at all; None if there are none."""
        gain = _best_by_text(self.options, relevance)
        k = sum(value > 0 for value in gain.values())
        if k == 0:
            return None
        ranked = sorted(gain, key=lambda text: (-self.score[text], gain[text]))
        discount = 1 / np.log2(np.arange(2, k + 2))
        ideal = sorted(gain.values(), reverse=True)[:k]
        return float(discount @ [gain[text] for text in ranked[:k]] / (discount @ ideal))

    def ranks(self, true_answer: str | None = None) -> list[int]:
        """A distinct rank for every option, copies included, as EvalAI wants them."""
        order = sorted(
            range(len(self.options)), key=lambda i: (-self.row[i], self.options[i] == true_answer, self.options[i])
        )
        ranks: list[int] = (np.argsort(order) + 1).tolist()
        return ranks


def _best_by_text(options: Sequence[str], values: Sequence[float]) -> dict[str, float]:
    best: dict[str, float] = {}
    for text, value in zip(options, values, strict=True):
        if text not in best or value > best[text]:
            best[text] = value
    return best


def _log_sum_exp(values: list[float]) -> float:
    # Sorted, so that rounding does not depend on the order of the options.
    row = np.sort(values)
    return float(row[-1] + np.log(np.exp(row - row[-1]).sum()))
