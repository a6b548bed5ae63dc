from dataclasses import dataclass
from typing import Annotated

from askew.cli.options.groups import panel
from askew.engine.pool import Pool

_workers = panel("Workers")


@dataclass
class WorkerOptions:
    workers: Annotated[int | None, _workers("Processes, each with its own copy of the model.", metavar="N")] = None
    ray: Annotated[str | None, _workers("A Ray cluster. Default: a worker a GPU, or a node.", metavar="ADDRESS")] = None

    def pool(self) -> Pool:
        return Pool(self.workers, self.ray)
