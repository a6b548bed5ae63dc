"""The dimensions of a network."""

from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt

from askew.core.catalogue import Family


class Sizes(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    words: PositiveInt
    channels: PositiveInt  # of an image region
    embedding: PositiveInt
    width: PositiveInt
    lstm_layers: PositiveInt
    # Of co-attention, which RvA and P1 do not have.
    layers: PositiveInt
    heads: PositiveInt
    feed_forward: PositiveInt
    pool_hidden: PositiveInt
    pool_output: PositiveInt
    dictionary: NonNegativeInt = 0  # the entries in the table of P2's dictionary scorer, if there is one


def sizes_of(family: Family, words: int, channels: int, *, small: bool) -> Sizes:
    width = 64 if small else 512
    return Sizes(
        words=words,
        channels=channels,
        embedding=96 if small else 300,
        width=width,
        lstm_layers=2 if family in ("rva", "p1") and not small else 1,
        layers=6 if family == "mca" and not small else 1,
        heads=8 if family == "mca" and not small else 2,
        feed_forward=(2 if small else 4) * width,
        pool_hidden=width,
        pool_output=2 * width if family == "mca" else width,
    )
