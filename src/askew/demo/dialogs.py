"""The demo's dialogs: model-written, about public-domain photos that come with scikit-image."""

import json
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from askew.core.dialog import Dialog, Turn
from askew.core.errors import InputError

MODEL = "hf:HuggingFaceTB/SmolVLM-256M-Instruct"


def demo_dialogs() -> list[Dialog]:
    package = find_spec("skimage")
    if package is None or package.origin is None:
        raise InputError("the demo takes its photos from scikit-image: pip install scikit-image")
    written = json.loads((files("askew.demo") / "dialogs.json").read_text(encoding="utf-8"))
    return [
        Dialog(
            Path(dialog["photo"]).stem,
            dialog["caption"],
            tuple(Turn(question, answer) for question, answer in dialog["turns"]),
            Path(package.origin).parent / "data" / dialog["photo"],
        )
        for dialog in written["dialogs"]
    ]
