"""Names that can go into a report which is passed on."""

import re

# A hub's "owner/name" is no path. One with a root, a dot or a third part is, and so is any that leads to a Python file.
_PATH = re.compile(r"[/~.]|[^/]*/[^/]*/|.*\\|.*\.py:")


def without_folders(name: str) -> str:
    """The name of a model, a judge or a recipe, with only the last part of its path."""
    kind = "hf:" if name.startswith("hf:") else ""
    path = name.removeprefix(kind)
    if name.startswith("openai:") and not path.startswith("openai:/"):  # a server's own name for it
        return name
    return kind + re.split(r"[/\\]", path.rstrip("/\\"))[-1] if _PATH.match(path) else name
