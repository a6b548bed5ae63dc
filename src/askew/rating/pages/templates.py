"""What a rater sees. One template for a task serves the local page and Mechanical Turk."""

from collections.abc import Sequence
from importlib.resources import files

from askew.core.text import Rewording, Utterance
from askew.rating.crowd import Crowd
from askew.rating.store import Study, Task
from askew.rating.tasks import KINDS, WITHOUT_GRAMMAR
from askew.report.writer import templates

LONG_TEXT = 200  # characters, past which a rater could not be expected to find the edit


def asset(name: str) -> str:
    return (files("askew.rating.pages") / name).read_text(encoding="utf-8")


def _render(template: str, **values: object) -> str:
    return templates("askew.rating.pages").get_template(template).render(**values)


def task_html(task: Task, photo_url: str, *, as_form: bool = False) -> str:
    item, kind = task.item, KINDS[task.kind]
    pieces = None
    if task.kind == "review" or (task.kind.startswith("meaning") and len(item.original) > LONG_TEXT):
        pieces = Rewording.to(Utterance("question", None, item.original), item.edited, "", "").pieces()
    if task.kind == "review":
        kind = kind._replace(help=WITHOUT_GRAMMAR.get(item.family or "", kind.help))
    photo = photo_url if task.shows_photo else None
    return _render("task.html", name=task.kind, kind=kind, item=item, pieces=pieces, photo=photo, as_form=as_form)


def consent_html(study: Study, crowd: Crowd) -> str:
    used = {task.kind for task in study.tasks.values()}
    return _render("consent.html", root="../", crowd=crowd, kinds=[KINDS[name] for name in KINDS if name in used])


def ending_html(crowd: Crowd | None, figures: Sequence[str]) -> str:
    return _render("ending.html", crowd=crowd, figures=figures)


def notice_html(message: str, is_full: bool, root: str) -> str:
    """`root` leads from the address that was asked for to the style sheet's folder."""
    return _render("notice.html", root=root, message=message, is_full=is_full)
