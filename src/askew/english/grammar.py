"""Grammar checkers. Each lists a sentence's errors; regional spelling is never one."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import httpx
from breame.spelling import get_american_spelling

from askew.core.errors import InputError, describe
from askew.core.retries import asked_wait, may_pass, wait_before
from askew.core.secrets import hide
from askew.english.forms import article, lemmas, number
from askew.english.tagging import Tagged, Tagger

LANGUAGE_TOOL_RETRIES = 4
_SINGULAR = frozenset("a an this that each every another one 1 much".split())
_PLURAL = frozenset("these those many several few both two three four five six seven eight nine ten".split())
_VERB_NUMBER = dict.fromkeys(("is", "was", "does", "has"), "singular") | dict.fromkeys(("are", "were", "do"), "plural")
_PRONOUN_NUMBER = dict.fromkeys(("he", "she", "it"), "singular") | dict.fromkeys(("they", "we"), "plural")
_QUANTITIES = frozenset("lot couple few number bunch pair group dozen plenty ton variety kind type sort".split())
_BARE_VERB_AFTER = frozenset("do does did can could will would should might".split())


class Agreement:
    """The embedded checker: a/an, number within a noun phrase, subject and verb, and verb forms after "do"."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger

    def errors(self, sentence: str) -> list[str]:
        tagged = self._tagger.tag(sentence)
        rules = (_article, _determiner, _verb_then_subject, _subject_then_verb, _verb_form)
        return [error for at in range(len(tagged) - 1) for rule in rules for error in rule(tagged, at)]


def _nouns(tagged: list[Tagged], at: int) -> tuple[list[str], str]:
    """The run of nouns in the phrase that starts here, and the word after it."""
    while at < len(tagged) and tagged[at].tag in ("DT", "JJ", "JJR", "JJS", "CD", "PRP$"):
        at += 1
    end = at
    while end < len(tagged) and tagged[end].tag.startswith("NN"):
        end += 1
    return [token.word for token in tagged[at:end]], tagged[end].word if end < len(tagged) else ""


def _clash(wanted: str, tagged: list[Tagged], at: int) -> str | None:
    """The head noun of the phrase that starts here, if none of its nouns can have the wanted number."""
    nouns, following = _nouns(tagged, at)
    if not nouns or following in ("'s", "'", "and", "or", ",") or _QUANTITIES & set(nouns):
        return None
    if wanted == "singular" and following in ("", "?", "."):  # but "are the walls brick?" ends in a complement
        nouns = nouns[-1:]
    return nouns[-1] if all(number(noun) not in (None, wanted) for noun in nouns) else None


def _article(tagged: list[Tagged], at: int) -> Iterator[str]:
    word, following = tagged[at].word, tagged[at + 1].word
    if word in ("a", "an") and following[0].isalnum() and article(following) != word:
        yield f'"{word}" cannot stand before "{following}"'


def _determiner(tagged: list[Tagged], at: int) -> Iterator[str]:
    word, following = tagged[at].word, tagged[at + 1]
    plural = word in _PLURAL or (word.isdecimal() and word not in ("0", "1") and len(word) < 4)
    if not (plural or word in _SINGULAR) or following.tag in ("DT", "CD") or following.word in _PLURAL:
        return
    if word in ("this", "that", "these", "those", "both") and at and tagged[at - 1].word in _VERB_NUMBER:
        return  # "are these fruit" may be a subject and its complement
    if word != "that" and (noun := _clash("plural" if plural else "singular", tagged, at + 1)):
        yield f'"{word}" does not agree with "{noun}"'


def _verb_then_subject(tagged: list[Tagged], at: int) -> Iterator[str]:
    """Questions, and statements that start with "there"."""
    verb, before = tagged[at].word, tagged[at - 1] if at else None
    asks = before is None or before.tag in (".", "CC", "WRB", "EX") or before.word in ("color", "colour", "colors")
    if verb not in _VERB_NUMBER or not asks:
        return
    start = at + 1 + (tagged[at + 1].word == "there")
    subject = tagged[at + 1].word
    if _PRONOUN_NUMBER.get(subject, _VERB_NUMBER[verb]) != _VERB_NUMBER[verb]:
        yield f'"{verb}" does not agree with "{subject}"'
    elif subject not in ("this", "that", "these", "those") and (noun := _clash(_VERB_NUMBER[verb], tagged, start)):
        yield f'"{verb}" does not agree with "{noun}"'


def _subject_then_verb(tagged: list[Tagged], at: int) -> Iterator[str]:
    """Statements that open with their subject."""
    subject, verb = tagged[at], tagged[at + 1].word
    if verb not in _VERB_NUMBER or any(token.tag not in ("DT", "JJ", "CD", "PRP$", "NN") for token in tagged[:at]):
        return
    found = number(subject.word) if subject.tag.startswith("NN") else _PRONOUN_NUMBER.get(subject.word)
    if found not in (None, _VERB_NUMBER[verb]):
        yield f'"{verb}" does not agree with "{subject.word}"'


def _verb_form(tagged: list[Tagged], at: int) -> Iterator[str]:
    if tagged[at].word in _BARE_VERB_AFTER and tagged[at + 1].tag == "PRP" and at + 2 < len(tagged):
        verb = tagged[at + 2].word
        bases = lemmas(verb).get("VERB", ())
        if bases and verb not in bases:
            yield f'"{verb}" cannot follow "{tagged[at].word} {tagged[at + 1].word}"'


class LanguageTool:
    """A LanguageTool server, through its /v2/check route."""

    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/").removesuffix("/check").removesuffix("/v2") + "/v2/check"
        self._client = httpx.Client(timeout=60)
        self._has_answered = False
        self.errors("Is it there?")  # fail before the run starts

    def errors(self, sentence: str) -> list[str]:
        try:
            matches = self._check(sentence).raise_for_status().json()["matches"]
            return [match["message"] for match in matches if not _is_regional(sentence, match)]
        except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError, TypeError) as error:
            raise InputError(hide(f"no LanguageTool reply from {self._url} ({describe(error)})")) from error

    def _check(self, sentence: str) -> httpx.Response:
        """The last response, after retries. A server that has never answered is not waited for."""
        post = partial(self._client.post, self._url, data={"text": sentence, "language": "en-US"})
        for retry in range(LANGUAGE_TOOL_RETRIES):
            try:
                response = post()
            except httpx.TransportError:
                if not self._has_answered:
                    raise
                time.sleep(wait_before(retry))
                continue
            self._has_answered = True
            if not may_pass(response.status_code):
                return response
            time.sleep(wait_before(retry, response.status_code, asked_wait(response.headers, response.text)))
        return post()


def _is_regional(sentence: str, match: dict[str, Any]) -> bool:
    start, length, issue = match["offset"], match["length"], match.get("rule", {}).get("issueType")
    # Offsets count UTF-16 units, as Java does.
    word = sentence.encode("utf-16-le")[2 * start : 2 * (start + length)].decode("utf-16-le").lower()
    return bool(issue == "locale-violation" or (issue == "misspelling" and get_american_spelling(word) != word))
