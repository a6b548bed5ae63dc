"""The manual's links lead somewhere, and its commands have only options that exist."""

import re

import pytest
import typer

from askew.cli.app import build
from conftest import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)


def test_every_command_has_the_options_that_it_is_shown_with():
    text = "\n".join(page.read_text() for page in PAGES).replace("\\\n", "")
    shown = re.findall(r"(?m)^ *askew (rate \w+|\w+) (.*--.*)", text)
    assert shown
    for name, rest in shown:
        command = typer.main.get_command(build(name.split()[0]))
        for word in name.split():
            command = command.commands[word]
        assert set(re.findall(r"--[\w-]+", rest)) <= {flag for option in command.params for flag in option.opts}, name
