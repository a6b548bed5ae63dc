from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from askew.core.settings import Setup
from askew.data.settings import DataSettings

if TYPE_CHECKING:
    from askew.data.loading import Dialogs


@dataclass
class DataOptions:
    data: Annotated[
        Path,
        Argument(metavar="DATA", help="A table, chat log, benchmark or VisDial file; a data set's folder or hub name."),
    ]
    settings: DataSettings

    def load(self, setup: Setup | None = None) -> "Dialogs":
        """`setup` says whether photos are withheld. Those inside the file are unpacked when rounds are selected."""
        from askew.data.loading import read

        return read(self.data, self.settings, setup.without if setup else ())
