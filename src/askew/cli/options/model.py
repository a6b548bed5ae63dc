from dataclasses import dataclass

import askew
from askew.models.contract import Model
from askew.models.server.settings import Server
from askew.models.settings import ModelSettings


@dataclass
class ModelOptions:
    settings: ModelSettings
    server: Server | None

    def load(self) -> Model:
        return askew.load_model(**dict(self.settings), server=self.server)
