"""A workbook's value as its cell shows it: 3 and not 3.0, 25% and not 0.25."""

import re
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

_DIGITS = re.compile(r"(?P<before>[^#0?]*)(?P<whole>[#0,]*[#0])(?:\.(?P<decimals>[#0]+))?(?P<after>[^#0?]*)")
_FRACTION = re.compile(r"(?P<mixed># )?\?+/(?P<places>\?+)")
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def shown(value: object, code: str | None) -> str:
    """`code` is the cell's number format. A date is year-month-day, as its usual form depends on the country."""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float):
        number = Decimal(f"{value:.15g}")  # a spreadsheet keeps fifteen digits, which hides 0.1 + 0.2's error
        return (_formatted(number, code) if code and number.is_finite() else None) or f"{number:f}"
    if isinstance(value, time):
        noon = "AM/PM" in (code or "").upper()
        clock = f"{(value.hour % 12 or 12) if noon else value.hour}:{value.minute:02}"
        return clock + f":{value.second:02}" * bool(value.second) + f" {'PM' if value.hour >= 12 else 'AM'}" * noon
    return value.isoformat(" ", "seconds").removesuffix(":00") if isinstance(value, datetime) else str(value)


def _formatted(number: Decimal, code: str) -> str | None:
    """None for a format that is not digits with signs or words around them."""
    # Keep the format of positive numbers, with the sign of [$€-407] and without colours and padding.
    code = re.sub(r"\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].", lambda match: match[1] or "", code.partition(";")[0])
    sign, size = "-" * (number < 0), abs(number)
    if fraction := _FRACTION.fullmatch(code.replace("\\", "")):
        ratio = Fraction(size).limit_denominator(10 ** len(fraction["places"]) - 1)
        whole, rest = divmod(ratio, 1)
        return sign + (f"{whole} {rest}" if fraction["mixed"] and whole and rest else str(ratio))
    parts = _DIGITS.fullmatch(code)
    if not parts or parts["after"].startswith(","):
        return None
    if "%" in re.sub(r'"[^"]*"|\\.', "", code):
        size *= 100
    decimals = parts["decimals"] or ""
    integer, _, tail = f"{size.quantize(Decimal(10) ** -len(decimals[:30]), context=_EXACT):f}".partition(".")
    integer = f"{int(integer):,}" if "," in parts["whole"] else integer.zfill(parts["whole"].count("0"))
    tail = tail.rstrip("0").ljust(decimals.count("0"), "0")
    before, after = (re.sub(r'["\\]', "", parts[side]) for side in ("before", "after"))
    return f"{sign}{before}{integer}{'.' * bool(tail)}{tail}{after}".strip()
