from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument

import askew
from askew.core.settings import Setup
from askew.data.settings import DataSettings


@dataclass
class DataOptions:
    data: Annotated[Path, Argument(metavar="DATA", help="VisDial JSON, CSV, TSV, JSON Lines or a chat log.")]
    settings: DataSettings

    def load(self, setup: Setup | None = None) -> "list[askew.Dialog]":
        """`setup` says which rounds will be used, so that a reader may spare itself the others."""
        return askew.load(self.data, **dict(self.settings))
