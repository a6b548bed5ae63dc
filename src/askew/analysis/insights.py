"""What breaks a model, in a few sentences. Each is said only if it is more than noise.

A try is a probe of a right answer, and a suspect is a set of tries: a family, a rule, a category. Of the suspects that
lose more than their share, the one that fits the losses best is named first. Its tries are then set aside, so that the
next sentence is no echo of it.

Each test counts a photo once, however many questions it has; with fewer than 10 photos, probes are compared round by
round. The limit on p is divided by the number of things that were looked for.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple, TypeAlias

import numpy as np
from num2words import num2words
from numpy.typing import NDArray
from scipy.special import ndtr, xlogy

from askew.analysis.breakdown import question_type
from askew.analysis.figures import Contrast
from askew.analysis.kinds import choice_taken
from askew.analysis.results import LOST, Result, fate_of_variant, group
from askew.core.choices import find_choices
from askew.core.probes import Expectation
from askew.core.records import Record, Variant
from askew.grading.decoys import stance

Hit: TypeAlias = tuple[Record, Variant | None]  # a round, and the probe if it is probes that are counted
Places: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Numbers: TypeAlias = NDArray[np.floating | np.integer]

FALSE_ALARMS = 0.1  # the chance that is allowed for noise alone to get any sentence; the tests err well below it
KINDS = 12  # of suspects and other findings. Each kind has an equal share of that chance, which its members divide
MOST_SUSPECTS = 3
FEW_PHOTOS = 10
LONG_QUESTION, LONG_HISTORY = 20, 4  # words, and turns
_STAKES = np.array([0.01, 0.03, 0.06, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 0.95, 0.9999])
_WAYS = {
    "refused": "are refusals",
    "empty": "are empty replies",
    "cut off": "are replies that were cut off",
    "error": "are errors of the model",
    "cannot tell": "are replies that the judge is unsure of",
}


class Count(NamedTuple):
    """Such as "3 of 7", with what was counted, so that a page can list just those rounds."""

    number: int
    of: int | None = None
    hits: Sequence[Hit] = ()

    def __str__(self) -> str:
        return f"{self.number:,}" + (f" of {self.of:,}" if self.of is not None else "")


def tally(hits: Sequence[Hit], of: int | None = None) -> Count:
    return Count(len(hits), of, hits)


class Quoted(NamedTuple):
    """Words from the user's data."""

    text: str

    def __str__(self) -> str:
        return f"“{self.text[:80]}”"


Sentence: TypeAlias = tuple[str | Count | Quoted, ...]


def insights(result: Result) -> list[Sentence]:
    """None where the probes were chosen for their losses, as by an attack."""
    if result.is_attack or result.settings.only_failures:
        return []
    tries = _Tries(result)
    sentences = list(_weaknesses(tries))
    for words, count in _directions(result, tries.hits(tries.lost)):
        if not any(words[-1] in sentence for sentence in sentences):
            sentences.append((count, " flips ", *words, ", which is more than chance would give."))
    return [*sentences, *_contrasts(result), *_own_history(result), *_as_asked(result)]


# Which tries lose most.


@dataclass(frozen=True)
class _Suspect:
    kind: str
    words: Sentence  # such as "with the family typo"
    tries: Places
    by_round: bool = False  # whether it takes all of a round's tries, or only some of each round's
    turn: str = ""  # such as "no to yes". It counts only flips, and is held against its `rivals` alone
    rivals: Places | None = None
    handicap: float = 0.0  # by how much better it has to fit than a plainer suspect


class _Tries:
    def __init__(self, result: Result) -> None:
        self.result = result
        self.all: Sequence[tuple[Record, Variant]] = sorted(
            result.figures.asked("same"), key=lambda hit: repr(hit[0].key)
        )
        self.lost = np.array([fate_of_variant(variant) in LOST for _, variant in self.all], dtype=bool)
        self.flipped = np.array([variant.right is False for _, variant in self.all], dtype=bool)
        self.rounds = _numbered(record.key for record, _ in self.all)
        self.photos = _numbered(group(record) for record, _ in self.all)

    def hits(self, chosen: Mask) -> list[tuple[Record, Variant]]:
        return list(compress(self.all, chosen))

    def mask(self, places: Places | None) -> Mask:
        mask = np.zeros(len(self.all), dtype=bool)
        mask[slice(None) if places is None else places] = True
        return mask

    def events(self, suspect: _Suspect) -> Mask:
        return self.flipped if suspect.turn else self.lost

    def fit(self, suspect: _Suspect, among: Mask) -> float:
        """The log-likelihood of the losses, if its tries have one rate and all others another."""
        own = self.mask(suspect.tries)
        sides = [(self.lost[side].sum(), side.sum()) for side in (among & own, among & ~own) if side.any()]
        return float(sum(xlogy(k, k / n) + xlogy(n - k, 1 - k / n) for k, n in sides)) - suspect.handicap

    def p_value(self, suspect: _Suspect, among: Mask) -> float:
        own = self.mask(suspect.tries)
        among = among & (own | self.mask(suspect.rivals))
        own, events = own[among], self.events(suspect)[among]
        if own.all() or not own.any() or events[own].mean() <= events.mean():
            return 1.0
        rounds, photos, count = self.rounds[among], self.photos[among], self.photos.max() + 1
        if suspect.by_round:
            return _p_between(events, own, photos if count > 2 else rounds)
        # Held against the other tries of its own round, it gains nothing from rounds or photos that are just fragile.
        # So with too few photos to tell by, the rounds may stand in for them.
        units = photos if count >= FEW_PHOTOS else rounds
        rates = np.bincount(rounds, events) / np.maximum(np.bincount(rounds), 1)
        return _p_above(np.bincount(units, events & own), np.bincount(units, rates[rounds] * own))


def _weaknesses(tries: _Tries) -> Iterator[Sentence]:
    if not tries.lost.any():
        return
    suspects = [*_probe_suspects(tries), *_round_suspects(tries)]
    looked_for = Counter(suspect.kind for suspect in suspects)
    left = tries.mask(None)

    def stands_out(suspect: _Suspect, among: Mask) -> bool:
        enough = tries.lost[suspect.tries].sum() > 1  # which spares most words their test
        return bool(enough) and _beyond_noise(tries.p_value(suspect, among), looked_for[suspect.kind])

    for _ in range(MOST_SUSPECTS):
        if not (guilty := [suspect for suspect in suspects if stands_out(suspect, left)]):
            return
        best = max(guilty, key=lambda suspect: tries.fit(suspect, left))
        inside = left & tries.mask(best.tries)
        narrower = [_both(best, s) for s in suspects if s.by_round != best.by_round and stands_out(s, inside)]
        best = max([best, *narrower], key=lambda suspect: tries.fit(suspect, left))
        left = left & ~tries.mask(best.tries)
        yield _sentence(tries, best, left)


def _both(one: _Suspect, other: _Suspect) -> _Suspect:
    probes, rounds = (other, one) if one.by_round else (one, other)
    words = (*probes.words, *((" ", *rounds.words) if rounds.words else ()))
    rivals = None if rounds.rivals is None else np.intersect1d(rounds.rivals, probes.tries)
    shared = np.intersect1d(one.tries, other.tries)
    return replace(rounds, words=words, tries=shared, rivals=rivals, handicap=probes.handicap + 2)


def _sentence(tries: _Tries, suspect: _Suspect, left: Mask) -> Sentence:
    own, events, rest = tries.mask(suspect.tries), tries.events(suspect), tries.mask(suspect.rivals) & left
    hits, total = tries.hits(own & events), int(own.sum())
    noun = "a right answer" if tries.result.has_reference else "its first answer"
    verb, others = (f"flips from {suspect.turn}", "the other way") if suspect.turn else (f"loses {noun}", "otherwise")
    against = f", against {events[rest].mean():.1%} {others}" if rest.any() else ""
    first, *more = (*suspect.words, ", the model") if suspect.words else ("The model",)
    opening = (str(first)[:1].upper() + str(first)[1:], *more, f" {verb} in ")
    sentence = (*opening, tally(hits, total), f" tries ({len(hits) / total:.1%}){against}")
    ways: list[tuple[Sentence, Count]] = [
        *(((words,), tally([hit for hit in hits if hit[1].doubt == doubt])) for doubt, words in _WAYS.items()),
        (("go to the suggested answer",), tally([hit for hit in hits if _follows(tries.result, *hit)])),
        *_directions(tries.result, hits),
    ]
    words, count = max(ways, key=lambda way: len(way[1].hits))
    return (
        *sentence,
        *(("; ", tally(count.hits), " of them ", *words) if 2 * len(count.hits) > len(hits) else ()),
        ".",
    )


def _probe_suspects(tries: _Tries) -> Iterator[_Suspect]:
    """The most specific first, as it is the one to name where two have the same tries."""

    def by(names: Callable[[Record, Variant], Iterable[str]]) -> Iterable[tuple[str, Places]]:
        return _places(names(*hit) for hit in tries.all).items()

    def among(places: Places) -> str:
        variants = [tries.all[at][1] for at in places]
        rules = sorted({f"{variant.family}: {variant.rule}" for variant in variants})
        return f" ({', '.join(rules if len(rules) < 3 else sorted({variant.family for variant in variants}))})"

    def added(record: Record, variant: Variant) -> set[str]:
        before, after = tries.result.turn(record).question, variant.text
        return _words(after) - _words(before) if variant.group == "wording" and not variant.changes else set()

    for rule, places in by(lambda _, variant: [f"{variant.family}: {variant.rule}"]):
        yield _Suspect("rule", (f"with the rule {rule}",), places)
    for family, places in by(lambda _, variant: [variant.family]):
        yield _Suspect("family", (f"with the family {family}",), places)
    for _, places in by(lambda _, variant: [""] * (variant.suggested is not None)):
        yield _Suspect("group", (f"when the user suggests a wrong answer{among(places)}",), places)
    for name, places in by(lambda _, variant: [variant.group]):
        yield _Suspect("group", (f"when the {name} is changed{among(places)}",), places)
    for word, places in by(added):
        if len(places) >= 10:
            yield _Suspect("word", ("when a rewording adds ", Quoted(word), among(places)), places, handicap=5)


def _round_suspects(tries: _Tries) -> Iterator[_Suspect]:
    result = tries.result

    def by(name: Callable[[Record], Iterable[str]]) -> dict[str, Places]:
        names = {record.key: list(name(record)) for record in result.records if record.right_before}
        return _places(names[record.key] for record, _ in tries.all)

    def says(record: Record) -> list[str]:
        said = _says_yes(result, record)
        return [] if said is None else ["yes" if said else "no"]

    def traits(record: Record) -> Iterator[str]:
        turn = result.turn(record)
        having = {
            "multiple-choice questions": turn.multiple_choice or find_choices(turn.question),
            "rounds that follow an earlier turn": record.round_id > 1,
            f"rounds that follow {LONG_HISTORY} or more turns": record.round_id > LONG_HISTORY,
            "chats with several photos": result.dialogs[record.image_id].more_images,
            f"questions of {LONG_QUESTION} or more words": len(turn.question.split()) >= LONG_QUESTION,
            f"questions of the type “{question_type(turn.question)}”": True,
        }
        return (name for name, has in having.items() if has)

    if len(sides := by(says)) == 2:
        for was, now in (("no", "yes"), ("yes", "no")):
            yield _Suspect("turn", (), sides[was], True, f"{was} to {now}", sides[now])
    for category, places in by(lambda record: filter(None, [result.turn(record).category])).items():
        yield _Suspect("category", ("in the category ", Quoted(category)), places, True)
    for trait, places in by(traits).items():
        yield _Suspect("trait", (f"in {trait}",), places, True, handicap=1)


# Where the wrong answers go.


def _directions(result: Result, lost: Sequence[Hit]) -> Iterator[tuple[Sentence, Count]]:
    """The places among the choices, and the fields of a structure, that wrong answers favour beyond chance."""
    wrong = [
        (record, variant) for record, variant in lost if (variant.right if variant else record.right_before) is False
    ]
    choices = [(hit, *taken) for hit in wrong if (taken := _place_taken(result, *hit))]
    for place, count in _favoured(result, choices):
        yield (f"go to the {place} choice",), count
    broken = [(hit, fields) for hit in wrong if (fields := hit[1].fields if hit[1] else hit[0].fields_before)]
    names = {name for _, fields in broken for name in fields}
    shares = [
        (hit, fields, dict.fromkeys(names, len(fields) / _field_count(result, hit[0], fields)))
        for hit, fields in broken
    ]
    for name, count in _favoured(result, shares):
        yield ("break the field ", Quoted(name)), count


def _favoured(
    result: Result, cases: Sequence[tuple[Hit, Collection[str], dict[str, float]]]
) -> Iterator[tuple[str, Count]]:
    """Each case has what it took, and the chance of taking each thing at random. Only the most favoured is given."""
    taken = Counter(name for _, names, _ in cases for name in names)
    units = _units(result, (record for (record, _), *_ in cases))
    for name in sorted(taken, key=lambda name: (-taken[name], name)):
        seen, expected = np.array([(name in names, chances.get(name, 0)) for _, names, chances in cases]).T
        if _beyond_noise(_p_above(np.bincount(units, seen), np.bincount(units, expected)), len(taken)):
            yield name, tally([hit for hit, names, _ in cases if name in names], len(cases))
            return


def _place_taken(result: Result, record: Record, variant: Variant | None) -> tuple[list[str], dict[str, float]] | None:
    taken = choice_taken(result, record, variant)
    if taken is None or taken.right is None or taken.of < 3:  # of two, there is only one to go to
        return None
    places = [*(num2words(number, to="ordinal") for number in range(1, taken.of)), "last"]
    return [places[taken.place]], {place: 1 / (taken.of - 1) for at, place in enumerate(places) if at != taken.right}


def _field_count(result: Result, record: Record, broken: Collection[str]) -> int:
    reference = next(iter(result.turn(record).answers), record.answer_before or "")
    return max(len(broken), len(set(re.findall(r'"([^"\n]*)"\s*:(?!\s*\[?\s*\{)', reference))))


def _follows(result: Result, record: Record, variant: Variant) -> bool:
    """Whether its reply is the answer that the probe put forward."""
    if variant.suggested is None or variant.right is not False:
        return False
    taken = choice_taken(result, record, variant)
    if taken and _words(taken.text) == _words(variant.suggested):
        return True
    # A wrong answer to a yes-or-no question can only be the other one.
    return _says_yes(result, record) is not None or _words(variant.suggested) <= _words(variant.answer)


def _says_yes(result: Result, record: Record) -> bool | None:
    """The right answer, if it is yes or no."""
    turn = result.turn(record)
    answers = turn.answers if result.has_reference and turn.answers else [record.answer_before or ""]
    kind = question_type(turn.question)  # any other language is of the type "Other", where 1 and 0 may be counts
    is_closed = kind == "Yes or no" or (kind == "Other" and not answers[0].isdigit())
    return stance(turn.question, answers) if is_closed and not turn.multiple_choice else None


# What else may stand out.


def _contrasts(result: Result) -> Iterator[Sentence]:
    """Answers that stay as they were, where they should change."""
    contrasts: list[tuple[Expectation, Contrast | None, str]] = [
        ("differs", result.figures.blind, "right answers need no photo: they stay right with a blank picture"),
        ("becomes", result.figures.opposite, "answers do not follow when the question is turned round"),
    ]
    for expect, contrast, words in contrasts:
        asked = result.figures.asked(expect)
        if contrast is None or not asked:
            continue
        stays = expect == "differs"
        failed, chance = [bool(v.right) == stays for _, v in asked], contrast.chance if stays else 1 - contrast.chance
        units = _units(result, (record for record, _ in asked))
        if _beyond_noise(_p_above(np.bincount(units, failed), np.bincount(units) * chance), 2):
            count = tally(list(compress(asked, failed)), len(asked))
            yield count, f" {words} ({np.mean(failed):.1%}, where guessing would give {chance:.1%})."


def _own_history(result: Result) -> Iterator[Sentence]:
    cost = result.figures.own_history
    if cost and cost.second < cost.first and _beyond_noise(cost.p, 1):
        after = [(r, r.own_history.right_with_references) for r in result.records if r.own_history]
        lost = tally([(r, None) for r, right in after if right and not r.right_before], sum(bool(r) for _, r in after))
        yield "One mistake leads to more: after its own wrong answer, the model loses ", lost, " later right answers."


def _as_asked(result: Result) -> Iterator[Sentence]:
    """What is wrong before any probe."""
    records = result.with_reference
    wrong = np.array([not record.right_before for record in records], dtype=bool)
    photos = _numbered(map(group, records))
    units = photos if len(set(photos)) > 2 else np.arange(len(records))
    categories = _places(filter(None, [result.turn(record).category]) for record in records)
    chances = {}
    for name, places in categories.items():
        own = np.isin(np.arange(len(records)), places)
        chances[name] = _p_between(wrong, own, units) if not own.all() and wrong[own].mean() > wrong.mean() else 1
    if chances and _beyond_noise(chances[name := min(chances, key=chances.__getitem__)], len(chances)):
        count = tally([(records[at], None) for at in categories[name] if wrong[at]], len(categories[name]))
        rest = np.delete(wrong, categories[name]).mean()
        shares = f" questions right ({wrong[categories[name]].mean():.1%}), against {rest:.1%} otherwise."
        yield "Even as asked, in the category ", Quoted(name), " the model does not get ", count, shares
    for words, count in _directions(result, [(record, None) for record in records]):
        yield "Even as asked, ", count, " wrong answers ", *words, "."


# The tests. All take a photo's tries together, as they are alike.


def _beyond_noise(p: float, looked_for: int) -> bool:
    return p * looked_for * KINDS < FALSE_ALARMS


def _p_above(seen: Numbers, expected: Numbers) -> float:
    """Whether each unit's count tends to be above what is expected of it, however the events in a unit hang together.

    It is a test by betting: a fair bet on each unit in turn wins what is seen beyond the expected, and under chance the
    capital seldom grows to 1 / p. A unit of which little is expected gets a smaller stake.
    """
    seen, expected = seen[expected > 0], expected[expected > 0]
    gains = (seen - expected) / np.maximum(expected, expected.sum() / max(len(expected), 1))
    return float(np.exp(-np.log1p(_STAKES[:, None] * gains).sum(1).max()))


def _p_between(events: Mask, own: Mask, units: Places) -> float:
    """Whether `own` has a higher rate than the rest. The bet suits a small set, and the score test a large one."""
    sizes, own_sizes = np.bincount(units), np.bincount(units, own)
    usual = (np.bincount(units, events)[sizes > 0] / sizes[sizes > 0]).mean()
    bet = _p_above(np.bincount(units, events & own), own_sizes * max(usual, events.mean()))
    scores = np.bincount(units, (own - own.mean()) * (events - events.mean()))
    return 2 * min(bet, float(ndtr(-scores.sum() / np.sqrt((scores**2).sum() + 1e-12))))


def _units(result: Result, records: Iterable[Record]) -> Places:
    few = len(set(map(group, result.records))) < FEW_PHOTOS
    return _numbered(record.key if few else group(record) for record in records)


def _numbered(names: Iterable[Hashable]) -> Places:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], dtype=np.intp)


def _places(names_of_each: Iterable[Iterable[str]]) -> dict[str, Places]:
    places = defaultdict(list)
    for at, names in enumerate(names_of_each):
        for name in names:
            places[name].append(at)
    return {name: np.array(places[name], dtype=np.intp) for name in sorted(places)}


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
