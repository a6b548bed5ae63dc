"""The quantities in a text, each with its value, sign and unit."""

import math
import re
from functools import lru_cache
from typing import Any, NamedTuple

from askew.grading.numerals import SCALES, in_digits

# By what they measure: each unit's size, and its names.
_UNITS: dict[str, dict[float, str]] = {
    "mass": {
        1e-6: "mg milligram", 1e-3: "g gram", 1: "kg kilo kilogram", 1e3: "ton tonne",
        0.45359: "lb pound", 0.02835: "oz ounce",
    },
    "length": {
        1e-3: "mm millimeter millimetre", 0.01: "cm centimeter centimetre", 1: "m meter metre",
        1e3: "km kilometer kilometre", 0.0254: "inch inches", 0.3048: "ft foot feet", 0.9144: "yd yard",
        1609.3: "mi mile",
    },
    "volume": {1e-3: "ml milliliter millilitre", 0.01: "cl", 1: "l liter litre", 3.785: "gal gallon"},
    "time": {
        1: "sec second", 60: "min minute", 3600: "h hr hour", 86400: "day", 604800: "week",
        2629800: "month", 31557600: "yr year",
    },
    "speed": {1: "km/h kph kmh", 1.6093: "mph"},
    "data": {1e3: "kb kilobyte", 1e6: "mb megabyte", 1e9: "gb gigabyte", 1e12: "tb terabyte"},
    "share": {0.01: "% percent"},
    "dollars": {1: "$ dollar usd buck", 0.01: "cent ¢"},
    "euros": {1: "€ euro eur"},
    "sterling": {1: "£ gbp", 0.01: "p pence"},
    "yen": {1: "¥ yen"},
    "celsius": {1: "°c celsius c"},
    "fahrenheit": {1: "°f fahrenheit f"},
    "volts": {1: "v volt"},
    "watts": {1: "w watt", 1e3: "kw kilowatt"},
}  # fmt: skip
_UNIT = {
    name: (kind, size) for kind, units in _UNITS.items() for size, names in units.items() for name in names.split()
}
_SCALES = SCALES | {"k": 10**3, "bn": 10**9, "mn": 10**6}
_VALUE = r"\d+ \d/\d\d?\b|\d+/[1-9]\d*|\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+,\d\d?\b|\d+(?:\.\d+)?|\.\d+"
_QUANTITY = re.compile(
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d)? ?(?P<half>[ap]m\b)?|"
    r"(?:(?P<more>more than|over|upwards of) |(?P<less>less than|fewer than|under) "
    r"|(?P<about>about|around|roughly|approximately|approx\.?|nearly|almost|~) ?|(?P<between>between) )?"
    rf"(?<![\w.])(?!\d\d?:\d\d)(?P<sign>[-–](?=[$€£¥\d]))?(?P<currency>[$€£¥] ?)?(?P<minus>-)?(?P<value>{_VALUE})"
    rf"(?:(?: ?[-–] ?|(?<!in \d{{4}}) to | or (?=\d\d?\b(?!\.))"
    rf"|(?(between) and |(?!)))[$€£¥]?(?P<high>{_VALUE})(?![:\d]))?"
    rf"(?P<ordinal>st\b|nd\b|rd\b|th\b)?(?P<decade>(?<=0)'?s\b)?(?P<plus>\+| or more)?"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?"
    r"(?=[ -]?(?P<unit>[%$€£¢]|°[cf]\b|[a-z/]+)?(?P<after>[a-z' -]{0,40}))"
)
_SPELLED_UNITS: list[tuple[str, Any]] = [
    (r"per ?cent\b", "%"),
    (r"(?:°|degrees?) ?(c|f)(?:elsius|entigrade|ahrenheit)?\b", r"°\1"),
    (r"miles (?:per|an) hour", "mph"),
    (r"(?:kilomet\w+|km) (?:per|an) hour", "km/h"),
    (r"(\d+) (dollars?|euros?|pounds?)(?: and)? (\d\d)(?: cents| pence)?\b", r"\1.\3 \2"),
    (r"(\d+) ?(?:hours?|h)(?: and)? (\d+) ?min\w*", lambda m: f"{60 * int(m[1]) + int(m[2])} min"),
    (r"(\d) ?(?:ft|feet|foot|') ?(\d\d?)(?: ?(?:in\b|inch\w*|\"))", lambda m: f"{12 * int(m[1]) + int(m[2])} inch"),
    (r"(?<=\d)x(?=\d)", " x "),
]


class Quantity(NamedTuple):
    text: str
    low: float
    high: float  # the same as `low` unless it is a range
    unit: str  # a name in the table, "am", "pm" or "clock" for a time of day, or empty
    rough: bool = False
    ordinal: bool = False
    noun: str = ""  # the words that follow it

    @property
    def kind(self) -> str:
        return "clock" if self.unit in ("am", "pm", "clock") else _UNIT[self.unit][0] if self.unit else ""

    @property
    def is_year(self) -> bool:
        return 1000 <= self.low <= 2100 and "," not in self.text and not self.unit

    def equals(self, other: "Quantity") -> bool:
        """A missing unit is taken to be the other's. A value agrees with a range that holds it."""
        if "clock" in (self.kind, other.kind):
            minutes = [q.low if q.kind == "clock" else 60 * q.low for q in (self, other)]
            period = 720 if {self.unit, other.unit} & {"clock", ""} else 1440
            return (minutes[0] - minutes[1]) % period == 0
        if self.kind and self.kind == other.kind:
            factor = _UNIT[self.unit][1] / _UNIT[other.unit][1]
            is_exact = math.isclose(math.log10(factor), round(math.log10(factor)), abs_tol=1e-9)
            return self._meets(other, factor, 1e-9 if is_exact else 0.02)  # a conversion is rounded
        if self.kind and other.kind:
            return {self.unit, other.unit} == {"pound", "£"} and self._meets(other, 1, 1e-9)
        factors = [
            1,
            *[0.01] * (self.kind == "share" and other.low < 1),
            *[100] * (other.kind == "share" and self.low < 1),
        ]
        return any(self._meets(other, factor, 0.011 if "/" in self.text + other.text else 1e-9) for factor in factors)

    def _meets(self, other: "Quantity", factor: float, slack: float) -> bool:
        slack = max(slack, 0.05) if (self.rough or other.rough) and not other.is_year else slack
        margin = slack * abs(other.low)
        return self.low * factor <= other.high + margin and other.low - margin <= self.high * factor


@lru_cache(maxsize=4096)
def quantities(text: str, clock: bool = False) -> tuple[Quantity, ...]:
    text = in_digits(text, clock=clock)
    for pattern, replacement in _SPELLED_UNITS:
        text = re.sub(pattern, replacement, text)
    return tuple(_time(match) if match["hour"] else _quantity(match) for match in _QUANTITY.finditer(text))


def _time(match: re.Match[str]) -> Quantity:
    hour = int(match["hour"])
    half = match["half"] or ("pm" if hour > 12 else "clock")
    minutes = 60 * (hour % 12 + 12 * (half == "pm")) + int(match["minute"])
    return Quantity(match[0].strip(), minutes, minutes, half)


def _quantity(match: re.Match[str]) -> Quantity:
    word = match["unit"] or ""
    scale = _SCALES.get(match["scale"], {"m": 10**6, "b": 10**9}.get(word, 1) if match["currency"] else 1)
    low = _number(match["value"]) * scale * (-1 if match["sign"] or match["minus"] else 1)
    high = max(low, _number(match["high"]) * scale) if match["high"] else low + 9 * bool(match["decade"])
    if 1000 <= low <= 2100 and match["high"] and high == low:  # "1648-51"
        high = max(low, low // 100 * 100 + _number(match["high"]))
    if (match["more"] or match["plus"]) and not 1000 < low < 2100:
        low, high = low + (match["more"] == "more than" and low < 20), 2 * low + 10
    elif match["less"]:
        low = low / 2
    names = ((match["currency"] or "").strip(), word, word.removesuffix("s") if len(word) > 2 else "")
    unit = next((name for name in names if name in _UNIT), "")
    text = match[0] + (f"{' ' * word.isalpha()}{word}" if unit and not match["currency"] else "")
    return Quantity(text, low, high, unit, bool(match["about"]), bool(match["ordinal"]), word + match["after"])


def _number(text: str) -> float:
    if "/" in text:
        *whole, above, below = map(float, re.split("[ /]", text))
        return sum(whole) + above / (below or 1)
    return float(re.sub(r",(?=\d\d?$)", ".", text).replace(",", ""))
