"""What a run keeps about a round and a dialog: a line each of records.jsonl and dialogs.jsonl."""

from typing import Literal, TypeAlias, get_args

from pydantic import BaseModel

from askew.core.dialog import ImageId, Query, RoundKey
from askew.core.replies import Ending
from askew.core.text import Edit, Field, Rewording, Utterance

Outcome: TypeAlias = Literal["success", "held", "already_wrong", "no_candidates", "budget_spent", "unsure", "error"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
# Why a reply is neither right nor wrong. "noise": it was a flip that did not hold when asked again.
Doubt: TypeAlias = Literal["refused", "empty", "cut off", "cannot tell", "noise"]


class Queries(BaseModel):
    """The distinct texts that the search had to ask about."""

    clean: int = 0
    probe: int = 0
    candidate: int = 0

    @property
    def total(self) -> int:
        return self.clean + self.probe + self.candidate


class Judgement(BaseModel):
    """What the validity check says of an edit."""

    valid: bool
    confidence: float  # from 0 to 1
    reason: str


class Control(BaseModel):
    """What came of asking the unedited question again."""

    asked: int
    differed: bool  # at least once
    flipped: bool  # by the rule that confirms a flip


class Variant(BaseModel):
    """One rewording of a round and its reply. It is a flip if the round's `right_before` is true and this is false.

    A reply that says what the first one said has the first one's verdict.
    """

    family: str
    rule: str
    text: str
    answer: str
    right: bool | None
    reason: str | None = None  # the judge's
    doubt: Doubt | None = None
    ending: Ending | None = None


class Record(BaseModel):
    image_id: ImageId
    round_id: int
    id: ImageId | None = None  # the data's own for this question, if it has one
    outcome: Outcome
    error: str | None = None
    edits: list[Edit] = []
    queries: Queries = Queries()
    calls: int = 0  # what the model really scored for this line
    flipped_at: int | None = None  # the query that first flipped it
    harmful: bool | None = None
    validity: Judgement | None = None
    known: bool | None = None  # whether a model with a fixed vocabulary has every substitute in it

    answer_before: str | None = None
    answer_after: str | None = None
    right_before: bool | None = None
    right_after: bool | None = None
    reason_before: str | None = None  # the judge's, for a written answer
    reason_after: str | None = None
    doubt_before: Doubt | None = None
    ending_before: Ending | None = None
    rank_before: int | None = None
    rank_after: int | None = None
    ndcg_before: float | None = None
    ndcg_after: float | None = None
    log_p_before: float | None = None  # of the true answer, natural
    log_p_after: float | None = None

    attacked: bool = False
    needs_queries: bool = False  # it was judged again, and its search would have to go on
    responsive: bool = False  # whether any text tried moved the model at all
    similarity: float | None = None
    changed_share: float | None = None
    changeable: dict[Field, int] = {}  # words that could have changed
    screened: dict[str, tuple[int, int]] = {}  # by constraint: candidates seen and refused
    tried: list[list[Edit]] = []  # each candidate that the model was asked about
    variants: list[Variant] = []  # an audit's every rewording; in an attack, one for each of `tried`
    control: Control | None = None

    scores_before: list[float] | None = None
    scores_after: list[float] | None = None

    @property
    def key(self) -> RoundKey:
        return self.image_id, self.round_id


class StoredTurn(BaseModel):
    question: str
    answers: list[str]  # the true one first
    options: list[str] = []  # only for the rounds that the run uses
    relevance: list[float] | None = None
    crowd: list[str] = []  # every crowd worker's answer, for VQA accuracy
    multiple_choice: bool = False
    category: str | None = None
    id: ImageId | None = None


class StoredDialog(BaseModel):
    image_id: ImageId
    caption: str
    turns: list[StoredTurn]
    system: str = ""
    alias: ImageId | None = None
    image: str | None = None  # where the photo was
    thumbnail: str | None = None  # a file in thumbnails/

    def query(self, record: Record) -> Query:
        """The round's text, unedited."""
        *earlier, turn = self.turns[: record.round_id]
        history = tuple((t.question, next(iter(t.answers), "")) for t in earlier)
        return Query(None, None, self.caption, history, turn.question, ())

    def rewording(self, record: Record, edits: list[Edit] | None = None) -> Rewording:
        """The record's own edits, or others of its round, on the utterance that they belong to."""
        edits = record.edits if edits is None else edits
        field, turn = (edits[0].field, edits[0].turn) if edits else ("question", None)
        source = self.turns[(turn or record.round_id) - 1]
        text = (
            self.caption if field == "caption" else source.answers[0] if field == "history_answer" else source.question
        )
        return Rewording(Utterance(field, turn, text), tuple(edits))
