"""What a rater sees. One template serves the local page and Mechanical Turk."""

from importlib.resources import files

from askew.rating.store import Task
from askew.rating.tasks import KINDS
from askew.report.writer import templates


def asset(name: str) -> str:
    return (files("askew.rating.pages") / name).read_text(encoding="utf-8")


def task_html(task: Task, photo_url: str, *, as_form: bool = False) -> str:
    template = templates("askew.rating.pages").get_template("task.html")
    photo = photo_url if task.shows_photo else None
    return template.render(name=task.kind, kind=KINDS[task.kind], item=task.item, photo=photo, as_form=as_form)
