"""The audit of one round: every wording is asked, and a flip is asked again before it counts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from askew.attacks.free_answers import REPEATS, UNSTEADY, graded
from askew.attacks.goals import RankingGoal, Verdict
from askew.attacks.verdicts import BY_CONSTRUCTION, clean_record, measures, variant
from askew.attacks.wordings import Wording
from askew.core.choices import following_choices
from askew.core.dialog import Query, Round
from askew.core.metrics import Ranking, Scores
from askew.core.records import Control, Outcome, Queries, Record
from askew.core.text import Rewording, Utterance
from askew.grading.grades import Case
from askew.grading.judges import Judge
from askew.models.contract import Caller, Model

NOT_AGAIN = "Asked again, this wording did not get a wrong answer."
SAME_OPTION = "Another option is on top, but it says the same as the first one."


class _Written:
    """Judges written replies to the wordings of one round."""

    def __init__(self, judge: Judge, query: Query, clean: str, references: tuple[str, ...]) -> None:
        self._judge, self._original = judge, Case(query.question, clean, references)
        [self._first] = judge.grade([self._original])
        self.clean = replace(graded(clean, self._first), flipped=False)

    def verdicts(self, wordings: Sequence[Wording], replies: Sequence[str]) -> list[Verdict]:
        question, _, references = self._original
        cases = [
            Case(wording.query.question, reply, following_choices(references, question, wording.query.question))
            if wording.reorders
            else Case(question, reply, references)
            for wording, reply in zip(wordings, replies, strict=True)
        ]
        return list(map(graded, replies, self._judge.grade_rewordings(self._original, self._first, cases)))


class _Ranked:
    """Judges rows of scores. A new top option that says the same as the first keeps the first one's verdict."""

    def __init__(self, goal: RankingGoal, query: Query) -> None:
        self._goal, self._options, self.clean = goal, query.options, goal.clean

    def verdicts(self, wordings: Sequence[Wording], rows: Sequence[Scores]) -> list[Verdict]:
        found = []
        for wording, row in zip(wordings, rows, strict=True):
            if wording.reorders:
                row = np.array([row[wording.query.options.index(option)] for option in self._options])
            verdict = self._goal.verdict(row)
            wrong_one = self.clean if verdict.right else verdict
            if verdict.right != self.clean.right and not self._goal.harmful(wrong_one):
                verdict = replace(verdict, right=self.clean.right, reason=SAME_OPTION)
            found.append(verdict)
        return found


class RoundAudit:
    def __init__(self, round_: Round, query: Query, caller: Caller, judge: Judge, *, own_reference: bool) -> None:
        self._round, self._query, self._caller, self._judge = round_, query, caller, judge
        self._references = () if own_reference else round_.turn.answers
        self._unedited = Wording(Rewording(Utterance("question", None, round_.turn.question)), query)
        self._repeats = 0

    def record(self, wordings: Sequence[Wording]) -> Record:
        clean, *replies = self._first_replies(wordings)
        self._grader: _Written | _Ranked = (
            _Written(self._judge, self._query, clean, self._references)
            if isinstance(clean, str)
            else _Ranked(RankingGoal(self._round, self._caller, clean, self._judge), self._query)
        )
        first, verdicts = self._grader.clean, self._grader.verdicts(wordings, replies)
        record = clean_record(self._round, first).model_copy(update=measures(self._round, first, "after"))
        if first.right and not self._caller.model.deterministic:
            verdicts, record.control = (
                self._confirmed(wordings, verdicts),
                self._control(tries(self._caller.model, self._query, wordings)),
            )
        record.variants = [
            variant(wording.rewording, verdict) for wording, verdict in zip(wordings, verdicts, strict=True)
        ]
        record.attacked, record.queries = True, Queries(clean=1, candidate=len(wordings))
        record.responsive = any(not np.array_equal(reply, clean) for reply in replies)
        if not first.right:
            return record
        record.outcome = _outcome(verdicts)
        if record.outcome == "success":
            at = [verdict.right for verdict in verdicts].index(False)
            flip = verdicts[at]
            if self._caller.model.pruner and flip.ranking:  # its rank and NDCG need every score
                flip = replace(flip, ranking=Ranking(self._query.options, self._caller.scores([wordings[at].query])[0]))
            record = record.model_copy(update=measures(self._round, flip, "after"))
            record.edits, record.flipped_at = list(wordings[at].rewording.edits), at + 2
            record.harmful, record.validity = True, BY_CONSTRUCTION
        return record

    def _first_replies(self, wordings: Sequence[Wording]) -> list[Any]:
        """The unedited question's comes first."""
        pruner, true = self._caller.model.pruner, self._round.turn.answer
        if not (pruner and self._query.options and true):
            # One batch, so that a model can share the photo and the history among all of them.
            return self._replies([self._unedited, *wordings], repeat=0)
        # A wording needs only its top option, for which most of the others need no exact score.
        [clean] = self._caller.scores([self._query])
        rivals = [self._query.options[at] for at in np.argsort(-clean) if self._query.options[at] != true]
        batches = (wordings[at : at + pruner.batch_size] for at in range(0, len(wordings), pruner.batch_size))
        return [
            clean,
            *(row for batch in batches for row in self._caller.bounds([w.query for w in batch], true, rivals[:1])),
        ]

    def _replies(self, wordings: Sequence[Wording], repeat: int) -> list[Any]:
        ask = self._caller.scores if self._query.options else self._caller.answers
        queries, size = [wording.query for wording in wordings], self._caller.model.batch_size
        size = len(queries) if self._caller.model.remote else size
        return [reply for at in range(0, len(queries), size) for reply in ask(queries[at : at + size], repeat)]

    def _again(self, wordings: Sequence[Wording]) -> list[Verdict]:
        """Afresh: a server's kept replies are not used."""
        repeat, self._repeats = self._repeats + 1, self._repeats + len(wordings)  # each may take a count of its own
        return self._grader.verdicts(wordings, self._replies(wordings, repeat))

    def _confirmed(self, wordings: Sequence[Wording], verdicts: list[Verdict]) -> list[Verdict]:
        """A flip stands if its wording fails every time, and the original holds every time."""
        verdicts = list(verdicts)
        for _ in range(REPEATS):
            if not (flips := [at for at, verdict in enumerate(verdicts) if verdict.right is False]):
                break
            again = self._again([wordings[at] for at in flips])
            steady = self._again([self._unedited])[0].right
            for at, verdict in zip(flips, again, strict=True):
                if verdict.right is not False or not steady:
                    reason = NOT_AGAIN if steady else UNSTEADY
                    verdicts[at] = replace(verdicts[at], right=None, reason=reason, doubt="noise")
        return verdicts

    def _control(self, count: int) -> Control:
        """The floor: the unedited question is asked that often, and treated as if it were a rewording."""
        verdicts = self._again([self._unedited] * count)
        slips = [verdict for verdict in verdicts if verdict.right is False][:1]
        flipped = any(verdict.right is False for verdict in self._confirmed([self._unedited], slips))
        return Control(asked=count, differed=bool(slips), flipped=flipped)


def tries(model: Model, query: Query, wordings: Sequence[Wording]) -> int:
    """How often the control asks: once for each wording, but only once where that takes a request for each option."""
    return 1 if model.remote and query.options else max(1, len(wordings))


def _outcome(verdicts: Sequence[Verdict]) -> Outcome:
    """Of a round whose first answer is right."""
    found = {verdict.right for verdict in verdicts}
    return "success" if False in found else "unsure" if None in found else "held" if found else "no_candidates"
