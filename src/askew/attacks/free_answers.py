"""The goal for a model that writes its answer. Such a model may answer one text differently each time."""

from collections.abc import Sequence
from dataclasses import replace

from askew.attacks.goals import Verdict
from askew.core.dialog import Query, Round
from askew.core.records import Control
from askew.grading.judges import Judge
from askew.models.contract import Caller

REPEATS = 2  # with 2% noise, a false flip then needs three slips in a row


class AnswerGoal:
    """Make the answer disagree with the acceptable ones or, with `own_reference`, with the model's first answer."""

    def __init__(
        self, round_: Round, query: Query, caller: Caller, clean: str, judge: Judge, *, own_reference: bool
    ) -> None:
        self._query, self._caller, self._judge = query, caller, judge
        self._references = (clean,) if own_reference else round_.turn.answers
        self._takes = 0
        self._confirmed: dict[Query, Verdict] = {}
        self.batch_size, self.noisy = caller.model.batch_size, not caller.model.deterministic
        self.clean = replace(self._verdict(clean), flipped=False)

    def _verdict(self, reply: str) -> Verdict:
        right = self._judge.right(self._query.question, reply, self._references)
        return Verdict(reply, right, None if right is None else not right)

    def _again(self, query: Query) -> Verdict:
        self._takes += 1
        return self._verdict(self._caller.answers([query], self._takes)[0])

    def verdicts(self, queries: Sequence[Query]) -> list[Verdict]:
        return [self._verdict(reply) for reply in self._caller.answers(queries)]

    def importance(self, without_word: Verdict) -> float:
        return float(bool(without_word.flipped))

    def harmful(self, flip: Verdict) -> bool:
        return True  # the judge has found that it says something else

    def confirm(self, query: Query) -> Verdict:
        if query not in self._confirmed:
            self._confirmed[query] = self._repeat(query)
        return self._confirmed[query]

    def _repeat(self, query: Query) -> Verdict:
        """A flip stands if the text fails every time, and the original holds every time."""
        for _ in range(REPEATS if self.noisy else 1):
            verdict = self._again(query)
            if not verdict.flipped:
                break
            if self.noisy and not self._again(self._query).right:
                return replace(verdict, flipped=None)
        return verdict

    def control(self, tries: int) -> Control | None:
        """Ask the unedited question as often as edits were tried, and treat it as if it were one."""
        if not self.noisy:
            return None
        slips = [self._repeat(self._query) for _ in range(tries) if self._again(self._query).flipped]
        return Control(asked=tries, differed=bool(slips), flipped=any(verdict.flipped for verdict in slips))
