"""Which column plays which role. Most benchmarks are the same table under other column names."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_lowercase
from typing import Any

from askew.core.errors import InputError
from askew.data.cells import is_empty

# For each role, patterns of plain names. The first that some column matches takes all the columns that match it.
_OWN = {
    "dialog": "dialog dialogue dialogid dialogueid conversationid conversation",
    "turn": "turn round roundid turnid",
    "question": "question",
    "answer": r"answers?\d*",
    "image": r"images?\d* imagepath imagefile imagename photo picture filename file",
    "image_id": "imageid",
    "caption": "caption",
    "system": "system",
    "history": "history",
    "options": "options",
    "relevance": "relevance",
    "askew_format": "askewformat",
    "messages": "messages|conversations",
}
_PUBLISHED = {
    "question": "questiontext query instruction prompt problem text sent q",
    "answer": "correctchoiceidx (?:answer|correct)(?:idx|index) (?:correct|right|true)(?:answers?|option|choice) "
    "answerkey groundtruth (?:gt|gold|groundtruth|reference|expected)(?:answers?)? multiplechoiceanswer labels? "
    "targets? (?:expected)?output response solution",
    "image": r"(?:photo|picture|img)s?\d* (?:image|img|photo|picture)(?:paths?|files?|(?:file)?names?|base64) "
    "filepath (?:image|img|photo|picture)(?:urls?|link)",
    "system": "systemprompt",
    "choices": r"choices answerchoices answeroptions choicelist options?(?:[a-z]|\d\d?) choices?(?:[a-z]|\d\d?) "
    "answer[a-h]",
    "crowd": "crowd",
    "hint": "hint",
    "paraphrases": r"paraphrases?\d*",
    "category": "category subject subfield answertype task type questiontype topic",
    "id": "questionid qid id index uid pid idx questionindex sampleid",
    "split": "",  # only --split gives a column this role
    "video": "videos? videopath audios? audiopath",
}
_PATTERNS = {role: f"{_OWN.get(role, '')} {_PUBLISHED.get(role, '')}".split() for role in _OWN | _PUBLISHED}
_PATTERNS["image"].insert(0, "decodedimage")  # MathVista's `image` is only the name of this one
ROLES = tuple(role for role in _PATTERNS if role != "askew_format")
_SEVERAL = ("answer", "choices", "image", "paraphrases")  # the roles that may take several columns
_OF_CHATS = ("messages", "id", "image", "caption", "system", "answer", "crowd", "category", "video")
_MAY_MATTER = re.compile("instruction|prompt|context|passage|^input$|^options?|^choices?|^system|^hint")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """One name for "Dialog ID", "dialog_id" and "dialogid"."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).lower()) or name.strip()


@lru_cache(maxsize=4096)
def _usual_role(name: str) -> tuple[str, int] | None:
    """The role that a plain name usually has, and how far down its list the name is."""
    matches = ((role, at) for role, all_ in _PATTERNS.items() for at, one in enumerate(all_) if re.fullmatch(one, name))
    return next(matches, None)


def _role_in_chats(name: str) -> tuple[str, int] | None:
    if name in ("id", "dialog"):
        return "dialog", name != "id"
    usual = _usual_role(name)
    return usual if usual and usual[0] in _OF_CHATS and not name.startswith("file") else None


@dataclass(slots=True)
class Row:
    where: str  # its place in the file, for messages
    cells: dict[str, dict[str, Any]]  # by role, then by the column's plain name; a cell may be empty

    def filled(self, role: str) -> dict[str, Any]:
        return {name: value for name, value in self.cells.get(role, {}).items() if not is_empty(value)}

    def get(self, role: str, default: Any = None) -> Any:
        return next((value for value in self.cells.get(role, {}).values() if not is_empty(value)), default)


class Columns:
    """The roles of the columns seen so far: in JSON, a later row may bring new ones."""

    def __init__(self, chosen: Mapping[str, str], needed: tuple[str, ...] = ("question", "messages")) -> None:
        """`chosen` is what --column says. A table has a column for at least one of the `needed` roles."""
        spelt = {plain(role): role for role in ROLES} | {"answers": "answer", "choice": "choices", "photo": "image"}
        if unknown := [role for role in chosen if plain(role) not in spelt]:
            raise InputError(f"--column takes ROLE=NAME, and {unknown[0]!r:.40} is none of {', '.join(ROLES)}")
        self.chosen = {spelt[plain(role)]: name for role, name in chosen.items()}
        self.needed = needed
        self.names: dict[str, str] = {}  # as the file spells each plain name
        self.roles: dict[str, list[str]] = {}
        self._role: Callable[[str], tuple[str, int] | None] = _usual_role
        self._own_roles: dict[tuple[str, ...], dict[str, list[str]]] = {}  # by a row's own keys

    def expect_chats(self) -> None:
        self._role, self.names, self._own_roles = _role_in_chats, {}, {}

    def roles_of(self, names: Iterable[str]) -> dict[str, list[str]]:
        """The plain names that each role would take of these."""
        free = dict.fromkeys(filter(None, map(plain, names)))
        roles = {role: self._named(role, free) for role in self.chosen}
        ranked: dict[str, list[tuple[int, str]]] = {}
        for name in free:
            if not any(name in taken for taken in roles.values()) and (usual := self._role(name)):
                ranked.setdefault(usual[0], []).append((usual[1], name))
        for role, found in ranked.items():
            roles.setdefault(role, [name for rank, name in found if rank == min(found)[0]])
        self._by_company(roles, [name for name in free if not any(name in taken for taken in roles.values())])
        return {role: taken for role, taken in roles.items() if taken}

    def _named(self, role: str, names: Mapping[str, None]) -> list[str]:
        given = self.chosen[role]
        wanted = given.split(",") if role in _SEVERAL and plain(given) not in names else [given]
        return [plain(name) for name in wanted if plain(name) in names]

    def _by_company(self, roles: dict[str, list[str]], free: list[str]) -> None:
        """Names whose meaning depends on the other columns."""
        if {"a", "b"} <= set(free):
            last = next((at for at, letter in enumerate(ascii_lowercase) if letter not in free), None)
            roles.setdefault("choices", list(ascii_lowercase[:last]))
        elif "a" in free and roles.get("question") == ["q"]:
            roles.setdefault("answer", ["a"])
        if "input" in free and roles.get("question") == ["instruction"]:  # Alpaca's layout
            roles.setdefault("hint", ["input"])
        if "directanswers" in free and not roles.get("choices"):  # A-OKVQA, asked without its choices
            roles.setdefault("crowd", ["directanswers"])
            roles["answer"] = []
        if "answer" in self.needed and "text" in (*free, *roles.get("question", ())):  # LLaVA's answer files
            roles.setdefault("answer", ["text"])
        if (
            "image_id" in roles
            and "image" not in self.chosen
            and re.search("url|link", "".join(roles.get("image", ())))
        ):
            del roles["image"]  # photos are never downloaded, so the id is the better way to them
        marked = [name for name in free if name.startswith("correct")]
        numbered = [name for name in roles.get("answer", ()) if name[-1].isdigit()]
        if marked and len(numbered) > 1 and numbered == roles["answer"] and "answer" not in self.chosen:  # a quiz
            roles["answer"] = marked[:1]
            roles.setdefault("choices", numbered)
        elif marked and "choices" in roles and "answer" not in roles:
            roles["answer"] = marked[:1]
        if "choices" in self.chosen:
            roles.pop("options", None)

    def fits(self, names: Iterable[str]) -> bool:
        return not self.roles_of(names).keys().isdisjoint(self.needed)

    def row(self, where: str, cells: Mapping[str, Any]) -> Row:
        values = {plain(name): value for name, value in cells.items()}
        if not values.keys() <= self.names.keys():
            first = not self.names
            self.names = {plain(name): name for name in cells} | self.names
            self.roles = self.roles_of(self.names)
            if first and not self.fits(self.names):
                raise InputError(f"{where}: has no {self.missing(cells)}")
        by_role = {role: {n: values[n] for n in names if n in values} for role, names in self.roles.items()}
        for role in ("image", "dialog", "turn", "choices"):  # files that were joined may differ in these names
            if by_role.get(role) == {}:
                if (keys := tuple(values)) not in self._own_roles:
                    self._own_roles[keys] = self.roles_of(keys)
                by_role[role] = {name: values[name] for name in self._own_roles[keys].get(role, ())}
        return Row(where, {role: found for role, found in by_role.items() if found})

    def missing(self, names: Iterable[str]) -> str:
        role = self.needed[0]
        return (
            f'"{self.chosen.get(role) or role}" column. The columns are {listed(names)}; '
            f"name the right one with --column {role}=NAME"
        )

    def absent(self) -> list[str]:
        """The roles for which --column names a column that is not there."""
        wanted = {r: 1 if plain(n) in self.names else n.count(",") + 1 for r, n in self.chosen.items() if n.strip()}
        return [role for role, count in wanted.items() if len(self.roles.get(role, ())) < count]

    def used(self) -> dict[str, list[str]]:
        return {role: [self.names[name] for name in self.roles[role]] for role in ROLES if role in self.roles}

    def left_out(self) -> list[str]:
        taken = {
            name for roles in (self.roles, *self._own_roles.values()) for names in roles.values() for name in names
        }
        return [spelt for name, spelt in self.names.items() if name and name not in taken]

    def are_own(self) -> bool:
        """Whether all that the model is asked and judged by stands under askew's own column names."""
        asked = {
            role: names for role, names in self.roles.items() if role not in ("id", "category", "paraphrases", "split")
        }
        return all(
            any(re.fullmatch(pattern, name) for pattern in _OWN.get(role, "").split())
            for role, names in asked.items()
            for name in names
        )


def may_matter(name: str) -> bool:
    """Whether a column of this name is likely to be part of the question."""
    return bool(_MAY_MATTER.search(plain(name)))


def listed(names: Iterable[str], most: int = 25) -> str:
    shown = [name if len(name) <= 40 else f"{name[:39]}…" for name in names if name.strip()]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "") or "none"
