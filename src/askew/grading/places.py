"""Where an answer puts something. The words for that are too small to count as terms."""

import re

from askew.grading.terms import terms

_RELATIONS = {
    "in front of": "in front of",
    "behind": "behind|in back of",
    "on": "on top of|on|atop|upon",
    "above": "above|over",
    "under": "under|underneath|below|beneath",
    "in": "inside|in|within",
    "outside": "outside",
    "beside": "next to|beside|near|alongside|close to|by",
}
_NAME = {form: name for name, forms in _RELATIONS.items() for form in forms.split("|")}
_FORM = "|".join(_NAME)
_PLACE = re.compile(
    rf"(?i)\b({_FORM})(?: of)? (?:(?:the|an?|his|her|its|their) )?(?=((?:(?!(?:{_FORM})\b)\w+ ?){{1,3}}))"
)


def places_differ(one: str, other: str) -> bool:
    """Whether the two place something differently by the same landmark: on the table, and under it."""
    pairs = [{own, theirs} for own, mark in _places(one) for theirs, also in _places(other) if mark & also]
    alike = [{"beside", "in front of"}]
    if not re.search(r"(?i)\b(?:inside|on top)\b", f"{one} {other}"):
        alike.append({"in", "on"})  # one lies in a bed or on it
    if re.search(r"(?i)\b(?:over|on top)\b", f"{one} {other}"):
        alike.append({"above", "on"})  # a cloth lies over a table
    return bool(pairs) and all(len(pair) == 2 and pair not in alike for pair in pairs)


def _places(text: str) -> list[tuple[str, set[str]]]:
    return [(_NAME[form.lower()], set(terms(landmark))) for form, landmark in _PLACE.findall(text)]
