"""Downloading the official files, with resumption."""

import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from askew.core.errors import InputError, describe

_DROPBOX = "https://www.dropbox.com/s/{}?dl=1"
_S3 = "https://s3.amazonaws.com/visual-dialog/data/v1.0/2019/{}"
SOURCES = {
    "train": _DROPBOX.format("ix8keeudqrd8hn8/visdial_1.0_train.zip"),
    "val": _DROPBOX.format("ibs3a0zhw74zisc/visdial_1.0_val.zip"),
    "test": _DROPBOX.format("o7mucbre2zm7i5n/visdial_1.0_test.zip"),
    "train-dense": _DROPBOX.format("1ajjfpepzyt3q4m/visdial_1.0_train_dense_sample.json"),
    "val-dense": _DROPBOX.format("3knyk09ko4xekmc/visdial_1.0_val_dense_annotations.json"),
    "val-photos": _DROPBOX.format("twmtutniktom7tu/VisualDialog_val2018.zip"),
    **{f"{s}-features": _S3.format(f"features_faster_rcnn_x101_{s}.h5") for s in ("train", "val", "test")},
    "word-counts": _S3.format("visdial_1.0_word_counts_train.json"),
    "vectors": "https://github.com/nmrksic/counter-fitting/raw/master/word_vectors/counter-fitted-vectors.txt.zip",
}
ATTEMPTS = 3

Progress = Callable[[int, int | None], None]  # bytes so far, and in all if known


def file_name(source: str) -> str:
    if source not in SOURCES:
        raise InputError(f"nothing to fetch is called {source!r}; choose from {', '.join(SOURCES)}")
    return urlsplit(SOURCES[source]).path.rsplit("/", 1)[1]


def fetch(source: str, folder: Path, *, mirror: str | None, progress: Progress) -> Path:
    """Download one source unless it is there already. It gets its name only once it is whole."""
    target = folder / file_name(source)
    url = f"{mirror.rstrip('/')}/{target.name}" if mirror else SOURCES[source]
    folder.mkdir(parents=True, exist_ok=True)
    failures = 0
    while not target.exists():
        try:
            _download(url, target, progress)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            failures += 1
            if failures == ATTEMPTS:
                raise InputError(_failure(target, url, describe(error))) from error
    return target


def _failure(target: Path, url: str, cause: str) -> str:
    return (
        f"cannot download {target.name} from {url} ({cause}). Run the command again to resume, try --mirror URL, "
        "or give the path of a local copy wherever askew takes the file"
    )


def _download(url: str, target: Path, progress: Progress) -> None:
    partial, version = target.with_name(target.name + ".part"), target.with_name(target.name + ".version")
    done = partial.stat().st_size if partial.exists() else 0
    headers = {"Accept-Encoding": "identity"}  # ranges count the bytes as sent
    if done:
        headers["Range"] = f"bytes={done}-"
        if version.exists():  # the server sends the whole file if it has changed since
            headers["If-Range"] = version.read_text()
    with httpx.stream("GET", url, headers=headers, follow_redirects=True, timeout=60) as response:
        status = response.status_code
        resumed = status == 206 and re.match(rf"bytes {done}-", response.headers.get("Content-Range", ""))
        if done and status in (206, 416) and not resumed:
            partial.unlink()
            return
        if status != 200 and not resumed:
            raise InputError(_failure(target, url, f"HTTP {status}"))
        if response.headers.get("Content-Type", "").startswith("text/html"):
            raise InputError(_failure(target, url, "the server sent a web page"))
        if not resumed:
            done = 0
            version.unlink(missing_ok=True)
            if tag := response.headers.get("ETag") or response.headers.get("Last-Modified"):
                version.write_text(tag)
        length = response.headers.get("Content-Length")
        total = done + int(length) if length else None
        with partial.open("ab" if resumed else "wb") as file:
            for chunk in response.iter_bytes():
                done += file.write(chunk)
                progress(done, total)
    partial.replace(target)
    version.unlink(missing_ok=True)
