"""Whether a request that failed is worth sending again, and after how long."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from random import random

LONGEST_WAIT = 60  # seconds, whatever the server asks for
_NUMBER = r"\d+(?:\.\d+)?"
# Gemini has a field for it; OpenAI and Groq have a sentence.
_IN_BODY = re.compile(rf"(?:retryDelay\W+|(?:try again|retry) in )({_NUMBER})(ms|s)\b")


def may_pass(status: int) -> bool:
    return status in (408, 409, 429) or status >= 500


def wait_before(retry: int, status: int | None = None, asked: float | None = None) -> float:
    """Seconds before a retry, which counts from 0. Rate limits are by the minute, so their waits soon reach one."""
    if asked is None:
        growth = min(retry, 10)
        asked = 4**growth * (1 + random() / 4) if status == 429 else 0.25 * 2**growth * (1 + random())
    return min(LONGEST_WAIT, asked)


def asked_wait(headers: Mapping[str, str], body: str) -> float | None:
    """The seconds that a server asks for, if it does. `headers` finds a name in any case."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(_NUMBER, headers.get(name, "")):
            return float(headers[name]) * unit
    if until := _date(headers.get("retry-after", "")):
        now = _date(headers.get("date", "")) or datetime.now(UTC)  # the server's clock may differ from this one
        return max(0, (until - now).total_seconds())
    waits = [float(number) * (0.001 if unit == "ms" else 1) for number, unit in _IN_BODY.findall(body)]
    return max(waits, default=None)


def _date(text: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(text)
        return date if date.tzinfo else date.replace(tzinfo=UTC)
    return None
