from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import askew
from askew.cli import terminal


def features(
    photos: Annotated[Path, Argument(metavar="PHOTOS", help="A folder of photos, each named after its dialog's id.")],
    out: Annotated[Path, Option(metavar="FILE", help="The HDF5 file to write.")],
    data: Annotated[
        Path | None, Option(metavar="FILE", help="Only these dialogs' photos, whatever their names.")
    ] = None,
    backbone: Annotated[str, Option(metavar="NAME", help="From the model hub, or a folder.")] = "microsoft/resnet-50",
    grid: Annotated[int, Option(min=2, max=16, help="Regions along each side.")] = 6,
    device: Annotated[
        str, Option(help="cpu, cuda, cuda:1. Default: CUDA if there is one.", show_default=False)
    ] = "auto",
) -> None:
    from askew.data.extraction import write_features
    from askew.data.finding import photos_by_id

    if data is None:
        found = photos_by_id(photos)
    else:
        found = {
            str(dialog.shown_id): dialog.image for dialog in askew.load(data, images=photos).unpack() if dialog.image
        }
    if not found:
        raise askew.InputError(f"{photos}: holds no photos")
    with terminal.progress_bar("Photos", resumes=False) as progress:
        write_features(found, out, backbone, grid, device, progress)
    terminal.say(f"Features of {len(found):,} photos, {grid * grid} regions each: {out}")
