"""The goal for a model that writes its answer. Such a model may answer one text differently each time."""

from collections.abc import Sequence
from dataclasses import replace

from askew.attacks.goals import Verdict
from askew.core.dialog import Query, Round
from askew.core.records import Control
from askew.grading.grades import Case, Grade
from askew.grading.judges import Judge
from askew.models.contract import Caller

REPEATS = 2  # with 2% noise, a false flip then needs three slips in a row
UNSTEADY = "The unedited question got another answer too when it was asked again."


def graded(reply: str, grade: Grade) -> Verdict:
    flipped = None if grade.agrees is None else not grade.agrees
    return Verdict(reply, grade.agrees, flipped, reason=grade.reason, doubt=grade.doubt)


class AnswerGoal:
    """Make the answer disagree with the acceptable ones or, with `own_reference`, with the model's first answer."""

    def __init__(
        self, round_: Round, query: Query, caller: Caller, clean: str, judge: Judge, *, own_reference: bool
    ) -> None:
        self._query, self._caller, self._judge = query, caller, judge
        self._original = Case(query.question, clean, () if own_reference else round_.turn.answers)
        [self._first] = judge.grade([self._original])
        self._repeats = 0
        self._confirmed: dict[Query, Verdict] = {}
        self.batch_size, self.noisy = caller.model.batch_size, not caller.model.deterministic
        self.clean = replace(graded(clean, self._first), flipped=False)

    def _verdicts(self, replies: Sequence[str]) -> list[Verdict]:
        cases = [self._original._replace(reply=reply) for reply in replies]
        return list(map(graded, replies, self._judge.grade_rewordings(self._original, self._first, cases)))

    def _again(self, query: Query) -> Verdict:
        self._repeats += 1
        return self._verdicts(self._caller.answers([query], self._repeats))[0]

    def verdicts(self, queries: Sequence[Query]) -> list[Verdict]:
        return self._verdicts(self._caller.answers(queries))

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
                return replace(verdict, right=None, flipped=None, reason=UNSTEADY, doubt="noise")
        return verdict

    def control(self, tries: int) -> Control | None:
        """Ask the unedited question as often as edits were tried, and treat it as if it were one."""
        if not self.noisy:
            return None
        slips = [self._repeat(self._query) for _ in range(tries) if self._again(self._query).flipped]
        return Control(asked=tries, differed=bool(slips), flipped=any(verdict.flipped for verdict in slips))
