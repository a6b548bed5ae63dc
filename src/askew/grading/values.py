"""Comparing the quantity, date, formula or colour that answers. A reply may have others besides."""

import re
from collections.abc import Sequence

from askew.grading.extraction import Answer, conclusion, sentences
from askew.grading.grades import Grade, compared, quoted, unsure
from askew.grading.networks import Networks
from askew.grading.quantities import Quantity, dates, normalised, quantities
from askew.grading.questions import Question
from askew.grading.refusals import claims, substance
from askew.grading.structures import formulas_in, is_formula, same_value, value_of
from askew.grading.terms import contains, has_opposite, missing, terms

READ = 1200  # characters; of a longer text, the network reads the start and the end
COUNTING = r"(?:how|who) many|(?:what is|what's|give|tell me) the (?:\w+ )?number of|^count"
_NONE = re.compile(
    r"(?i)\b(?:no one|no|none|nobody|nothing|empty|not (?:a single|one))\b(?![,.] \w)"
    r"|(?:n't|not)\b.{0,30}\b(?:any\w*|a single)\b"
)
# Each basic colour, and the shades that may be called by its name.
_SHADES = {
    "black": "ebony charcoal",
    "white": "ivory cream",
    "gray": "silver charcoal slate chrome",
    "red": "maroon burgundy crimson scarlet rust",
    "orange": "amber rust peach copper coral",
    "yellow": "gold golden amber mustard blond blonde",
    "green": "teal turquoise olive lime emerald mint",
    "blue": "navy teal turquoise cyan aqua azure cobalt indigo",
    "purple": "violet lavender lilac magenta indigo mauve",
    "pink": "magenta fuchsia peach coral",
    "brown": "tan bronze copper rust chestnut brunette",
    "beige": "tan cream khaki",
}
_BASIC = {
    name: frozenset(basic for basic, shades in _SHADES.items() if name in (basic, *shades.split()))
    for name in " ".join([*_SHADES, *_SHADES.values()]).split()
}
_TONE = r"(?:light|dark|pale|deep|bright)"
_SERIES = r"bars?|lines?|segments?|slices?|graph|chart|legend"  # a chart tells these apart by shades of one colour
_COLOUR = rf"(?:{_TONE}[ -])?(?:{'|'.join(_BASIC)}|grey|blu|purpl|whit)(?:d?ish|y)?\b"
_COLOURS = re.compile(rf"(?i)\b{_COLOUR}(?:(?:[,./&-]|\s|\b(?:and|or|with|an?|some)\b)+{_COLOUR})*")


def answering(question: Question, text: str, networks: Networks) -> str:
    """The words of the text that answer the question."""
    opening = next(iter(sentences(text)), text)
    if len(text.split()) <= 3:
        return text
    if len(opening.split()) <= 3 and opening.endswith(".") and not re.search(r"(?i)\b(?:i|you|me)\b", opening):
        return opening
    return weighed(question, text, networks)[0][0]


def weighed(question: Question, text: str, networks: Networks) -> list[tuple[str, float]]:
    """The parts of the text that may answer, as whole words, each with its probability."""
    return [
        (re.search(r"[\w$€£-]*\Z", text[:start][-40:])[0] + text[start:end] + re.match(r"\w*", text[end:])[0], share)  # type: ignore[index]
        for start, end, share in _spans(question, text, networks)
    ]


def _spans(question: Question, text: str, networks: Networks) -> list[tuple[int, int, float]]:
    skipped, half = max(len(text) - READ, 0), READ // 2
    spans = networks.spans(f"{question.text}?", text[:half] + text[half + skipped :])
    return [(a + skipped * (a >= half), b + skipped * (a >= half), share) for a, b, share in spans]


def _likeliest(question: Question, text: str, places: Sequence[tuple[int, str]], networks: Networks) -> int:
    """Which of several values answers, given where each starts in the text and how it is written."""
    if len({written for _, written in places}) == 1:
        return 0
    weights = dict.fromkeys((written for _, written in places), 0.0)
    for start, end, share in _spans(question, text, networks):
        inside = [written for at, written in places if at < end and start < at + len(written)]
        for written in inside:
            weights[written] += share / len(inside)
    return max(range(len(places)), key=lambda at: weights[places[at][1]])


def compare_amounts(question: Question, answer: Answer, reference: Answer, networks: Networks) -> Grade:
    wanted = (amount(question, reference, networks) or quantities(reference.passages[0]))[0]
    said = answer.passages[0]
    if is_formula(said) and not re.search(r"[=<>≤≥]|10 ?\^|^\W?\([\d.,$€£%]+\)$", said):
        return compared(same_value(said, f"{wanted.low:.12f}".rstrip("0")), quoted(said), wanted.text)
    if question.asks("how old|age of") and wanted.low < wanted.high:
        wanted = wanted._replace(rough=True)
    given = amount(question, answer, networks, wanted)
    if not given:
        return compared(False, quoted(said), wanted.text)
    written, verdicts = " or ".join(q.text for q in given).replace("∓", "-"), {q.agrees(wanted) for q in given}
    if len(verdicts) > 1:
        return unsure(f"The reply leaves it open: {written}.")
    groups = [q.low for q in quantities(said)] if question.asks(COUNTING) and " and " in said else []
    if verdicts == {False} and len(groups) > 1 and sum(groups) == wanted.low and not answer.stated:
        return unsure(f"The reply gives no total, though its numbers add up to {wanted.text}.")
    return compared(verdicts == {True}, written, wanted.text)


def amount(question: Question, answer: Answer, networks: Networks, like: Quantity | None = None) -> list[Quantity]:
    """The quantity that answers, and any that are offered in its place, as in "2 or 3"."""
    clock = like.kind == "clock" if like else question.asks("what time|clock")
    for place in (answer.stated, *_marked(question, answer), conclusion(answer.text), answer.text):
        text = _computed(claims(question, place))
        read = normalised(text, clock)
        every = list(quantities(text, clock))
        own = [q for q in every if not _is_echo(question, read, q)]
        own = own or (every if place == answer.text or len(place.split()) < 4 else [])
        own = [q for q in own if _is_like(q, like)] or own * (place in answer.passages)
        if question.asks(COUNTING) and _denies(question, place, bool(own)):
            return [Quantity("none", 0, 0, 0)]
        if own:
            best = own[_likeliest(question, read, [(q.start, q.text) for q in own], networks)]
            offers = r"(?:[\d$€£%.]+,? )*[\d$€£%.]+,? (?:\w+ )?or (?:\w+ )?[\d$€£%.]+|\A(?:\d+, )+\d+\W*\Z"
            offered = next((m for m in re.finditer(offers, read) if m.start() <= best.start < m.end()), None)
            return [q for q in own if offered.start() <= q.start < offered.end()] if offered else [best]
    counted = re.search(r"(?i)how many (\w+)", question.text)
    is_one = counted and any(contains(rest, counted[1]) for rest in re.findall(r"(?i)\ban? (\w+(?: \w+)?)", text))
    return [Quantity("one", 0, 1, 1)] * bool(is_one)


def _marked(question: Question, answer: Answer) -> list[str]:
    """A number that the layout marks as the answer: the only one in bold, "Total: 6", or "6: three on each side"."""
    bold = {text for text in answer.stressed if quantities(text) and len(text.split()) <= 4}
    labelled = [
        value
        for label, value in re.findall(r"(?m)^\W*([\w ]+): (.{1,20})$", answer.text)
        if label.lower() == "total" or terms(label) == list(question.terms[:1])
    ]
    opening = re.findall(r"\A(?!step)[a-z' ]{0,20}\d+(?=: )", normalised(answer.text))
    closing = re.findall(r"[.!] (\d+\.)\Z", answer.text)
    return [*(bold if len(bold) == 1 else ()), *labelled[-1:], *opening, *closing]


def _computed(text: str) -> str:
    """With its value in place of each sum, root, power or multiple of π, so that 5√2 is not read as 5."""
    text = re.sub(r"(?<![\w.])[$(]*\d[\d.,%°)]*(?: ?[-+×x/÷] ?[$(]*\d[\d.,%°)]*)+ ?= ?", "", text)
    for formula in formulas_in(text) if re.search(r"[√π^]|sqrt|pi\b", text) else ():
        last = formula.rpartition("=")[2].strip()
        if re.search(r"[√π^]|sqrt|pi\b", last) and (value := value_of(last)) and len(set(value[1])) == 1:
            text = text.replace(last, f"{value[1][0].real:.10g}")
    return text


def _is_echo(question: Question, text: str, quantity: Quantity) -> bool:
    """Whether the question has the number too, beside the same word."""
    before = text[: quantity.start].split()[-1:]
    after = re.findall(r"^\W?\w+", text[quantity.start + len(quantity.text) :])
    phrases = [
        *(f"{word} {quantity.text}" for word in before if word != "is"),
        *(quantity.text + word for word in after),
    ]
    return any(re.search(rf"(?<![\w.]){re.escape(phrase)}(?!\w)", normalised(question.message)) for phrase in phrases)


def _is_like(quantity: Quantity, like: Quantity | None) -> bool:
    if like is None:
        return not quantity.ordinal
    is_same_kind = quantity.kind == like.kind or not (like.kind and quantity.kind)
    return is_same_kind and quantity.is_year == like.is_year and quantity.ordinal <= like.ordinal


def _denies(question: Question, text: str, has_number: bool) -> bool:
    """Whether it says that there are none before it gives any number: "there are no cups, only two bowls"."""
    for clause in substance(text):
        denial = _NONE.search(clause)
        if quantities(clause[: denial.start()] if denial else clause):
            return False
        if denial:
            denied = terms(clause[denial.end() :])[:2]
            if not (has_number and denied) or len(missing(denied, question.terms)) < len(denied):
                return True
    return False


def compare_dates(question: Question, answer: Answer, reference: Answer, networks: Networks) -> Grade:
    wanted, text = dates(reference.passages[0])[0], claims(question, answer.passages[0])
    year = wanted.readings[0][0]
    every = dates(text)
    if not every:
        if not any(q.low == year for q in quantities(text)):
            return compared(False, quoted(text), wanted.text)
        if question.asks("year"):
            return compared(True, str(year), wanted.text)
        return unsure(f"The reply gives only the year of {wanted.text}.")
    given = every[_likeliest(question, normalised(text), [(date.start, date.text) for date in every], networks)]
    agrees = given.agrees(wanted)
    if agrees is None:
        return unsure(f"The reply gives only a part of {wanted.text}.")
    return compared(agrees, given.text, wanted.text)


def compare_formulas(question: Question, answer: Answer, reference: Answer, networks: Networks) -> Grade:
    said, wanted = answer.passages[0], reference.passages[0]
    formulas = [said] if value_of(said) else formulas_in(conclusion(said)) or formulas_in(said)
    if not formulas:
        return compared(False, quoted(said), quoted(wanted))
    verdicts = [same_value(formula, wanted) or same_value(formula.rpartition("=")[2], wanted) for formula in formulas]
    if any(verdicts) and (not verdicts[-1] or (re.search(r"\bor\b", sentences(said)[-1]) and not all(verdicts))):
        return unsure(f"The reply has {quoted(wanted)}, and other values besides.")
    return compared(verdicts[-1], quoted(formulas[-1]), quoted(wanted))


def is_colour(question: Question, text: str) -> bool:
    """Whether a colour is what is asked for, or all that the text says. Unasked, copper is a metal."""
    rest, named = _COLOURS.subn("", text)
    is_asked = question.asks(r"(?:what|which)\b.*\bcolou?rs?(?! (?:line|bar|represent\w*|indicate\w*))|shade|hue")
    return bool(named) and (
        not quantities(text) if is_asked else not terms(rest) and not _SHADES.keys().isdisjoint(terms(text))
    )


def compare_colours(question: Question, answer: Answer, reference: Answer, networks: Networks) -> Grade:
    """The reply needs every colour of the reference, and may name one more."""
    several = question.asks("and") and len(_COLOURS.findall(reference.passages[0])) > 1
    (given, phrase), (wanted, due) = (_colours(question, side, networks, several) for side in (answer, reference))
    if not (given and wanted):
        return compared(False, quoted(answer.passages[0]), quoted(reference.passages[0]))
    shared = [name for name in wanted if any(_is_shade(own, name) for own in given)]
    extra = [own for own in given if not any(_is_shade(own, name) for name in wanted)]
    main = len(re.findall(_COLOUR, phrase.lower().partition(" with ")[0]))
    if not shared or (extra and len(shared) < len(wanted)) or set(given[:main]) <= set(extra):
        return compared(False, quoted(phrase), quoted(due))
    if len(shared) < len(re.findall(_COLOUR, due.lower().partition(" with ")[0])):
        return unsure(f"The reply names only a part of {quoted(due)}.")
    if several and len(given) > 1 and not _is_shade(given[0], wanted[0]):
        return unsure(f"The reply has the colours of {quoted(due)}, but perhaps for other things.")
    if question.asks(_SERIES) and set(given) <= _SHADES.keys() and not set(wanted) <= {*_SHADES, "grey"}:
        return unsure(f"The reply says {quoted(phrase)}, which may be another shade than {quoted(due)}.")
    if len(extra) > 1 or (extra and " or " in phrase):
        return unsure(f"The reply names more colours than {quoted(due)}: {quoted(phrase)}.")
    return compared(True, quoted(phrase), quoted(due))


def _colours(question: Question, answer: Answer, networks: Networks, several: bool) -> tuple[list[str], str]:
    """The colours of the thing that is asked about, or of `several` things, and the words that name them."""
    for passage in answer.passages:
        text = claims(question, passage)
        runs = [(run.start(), run[0]) for run in _COLOURS.finditer(text)]
        if runs and several:
            runs = [(0, " and ".join(run for _, run in runs))]
        elif marking := question.terms and re.search(
            rf"(?i) with (?:an? )?({_COLOUR}) {re.escape(question.terms[0])}", text
        ):
            runs = [(marking.start(1), marking[1])]  # the cross of "blue with a yellow cross" is what is asked about
        if runs:
            phrase = runs[_likeliest(question, text, runs, networks)][1]
            return list(dict.fromkeys(re.findall(_COLOUR, phrase.lower()))), phrase
    return [], ""


def _is_shade(one: str, other: str) -> bool:
    """Whether they are one colour, or one is a shade of the other. Light blue is not dark blue, nor navy teal."""
    tones, names = zip(*(re.sub("-", " ", name).rpartition(" ")[::2] for name in (one, other)), strict=True)
    a, b = (
        max(_BASIC, key=lambda known: name.replace("grey", "gray").startswith(known.removesuffix("e")) * len(known))
        for name in names
    )
    return (a == b or a in _BASIC[b] or b in _BASIC[a]) and not has_opposite(tones[:1], tones[1:])
