"""Keeping keys and passwords out of all that askew writes. Each is remembered where it comes in."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

HIDDEN = "[hidden]"
PIECE = 8  # so many characters in a row of a secret are an echo of it, and no accident

_SECRET_NAME = re.compile(
    r"(secret|password|passwd|passphrase|credential)"
    r"|((^|_|api|access|auth)(key|token)|(^|_)(pass|pw|auth|authorization|bearer|jwt|cookie|headers|sig|signature))"
    r"s?(_?\d+)?$"
)
_HARMLESS_NAME = re.compile(
    r"(^|_)(eos|bos|pad|unk|sep|cls|mask|stop|start|end|image|special|max|min|new|completion|budget|answer|cache|sort)"
    r"_(key|token)|tokens$"
)
# Secrets that show themselves by their form, each in the group "secret".
_FORMS = [
    re.compile(r"://[^\s/:@]*:(?P<secret>[^\s/]+)@"),
    re.compile(r"://(?P<secret>[^\s/:@]+)@"),
    re.compile(r"(?i)[?&][\w-]{0,30}(key|token|secret|password|sig|signature|auth|code)=(?P<secret>[^\s&#'\"]+)"),
    re.compile(r"\b(Bearer|Basic) (?P<secret>(?![A-Z]?[a-z]+\b)[\w.~+/=-]{8,})"),
    re.compile(r"(?<![\w/-])(?P<secret>sk-[\w-]{12,}|(hf_|gsk_|xai-|ghp_)[A-Za-z0-9]{20,}|AIza[\w-]{20,})"),
]
# Servers shorten a key to its two ends, as in sk-ab****wxyz.
_MASKED = re.compile(r"(?<![\w-])([\w-]*)(?:\*{2,}|\.{3,}|…|•{2,})([\w-]*)")
_ORDINARY = re.compile(r"\W*[A-Z]?[a-z]{0,13}\W*|[\d\W]{0,11}")  # a word, a number or a date

_remembered: frozenset[str] = frozenset()


def remember(*values: str) -> None:
    """A value such as "Bearer abc" or "a=1; b=2" counts part by part."""
    global _remembered
    _remembered |= _parts(values)


def hide(message: str) -> str:
    """Without any secret that was remembered, is in the environment or looks like one, whole or in part."""
    variables = (value for name, value in os.environ.items() if _is_secret_name(name) and not value.startswith("/"))
    secrets = _remembered | _parts(variables)

    def is_an_end(text: str) -> bool:
        return len(text) >= 3 and any(secret.startswith(text) or secret.endswith(text) for secret in secrets)

    def is_telling(word: str) -> bool:
        """As in "the key that ends in 9f3k"."""
        return is_an_end(word) and (not _ORDINARY.fullmatch(word) or any(s.endswith(word) for s in secrets))

    message = _MASKED.sub(lambda found: HIDDEN if any(map(is_an_end, found.groups())) else found[0], message)
    spans = _echoes(message, secrets) + [found.span("secret") for form in _FORMS for found in form.finditer(message)]
    spans += [found.span() for secret in secrets for found in re.finditer(rf"\b{re.escape(secret)}\b", message)]
    spans += [found.span() for found in re.finditer(r"[\w-]{4,}", message) if is_telling(found[0])]
    return _cut(message, spans)


def hide_in_reply(reply: str) -> str:
    """A reply will be graded, so an ordinary word stays, even where a header or a key happens to hold it."""
    return _cut(reply, [(a, b) for a, b in _echoes(reply, _remembered) if not _ORDINARY.fullmatch(reply[a:b])])


def without_secrets(value: Any, *, secret: bool = False) -> Any:
    """Settings as they may be stored: the same whatever the key is. What is taken out is remembered."""
    if isinstance(value, Mapping):
        return {name: without_secrets(v, secret=secret or _is_secret_name(str(name))) for name, v in value.items()}
    if isinstance(value, list | tuple):
        return [without_secrets(part, secret=secret) for part in value]
    if secret and (isinstance(value, str) or (isinstance(value, int) and value > 9999)):
        remember(str(value))
        return HIDDEN
    if not isinstance(value, str):
        return value
    spans = [found.span("secret") for form in _FORMS for found in form.finditer(value)]
    remember(*(value[start:end] for start, end in spans))
    return _cut(value, spans)


def _is_secret_name(name: str) -> bool:
    plain = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", "_", name).lower()
    return bool(_SECRET_NAME.search(plain)) and not _HARMLESS_NAME.search(plain)


def _parts(values: Iterable[str]) -> frozenset[str]:
    """Short words and numbers, such as the key "ollama" that some servers ask for, are no secrets."""
    parts = (part for value in values for form in (value, unquote(value)) for part in re.split(r"[\s;,=]+", form))
    return frozenset(
        part for part in parts if part != HIDDEN and len(part) >= (PIECE if part.isalpha() or part.isdecimal() else 5)
    )


@lru_cache(maxsize=2)
def _pieces(secrets: frozenset[str]) -> frozenset[str]:
    return frozenset(secret[at : at + PIECE] for secret in secrets for at in range(len(secret) - PIECE + 1))


def _echoes(text: str, secrets: frozenset[str]) -> list[tuple[int, int]]:
    if not (pieces := _pieces(secrets)):
        return []
    return _joined((at, at + PIECE) for at in range(len(text)) if text[at : at + PIECE] in pieces)


def _joined(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _cut(text: str, spans: Iterable[tuple[int, int]]) -> str:
    for start, end in reversed(_joined(spans)):
        text = text[:start] + HIDDEN + text[end:]
    return text
