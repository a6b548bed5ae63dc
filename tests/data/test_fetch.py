from http.server import BaseHTTPRequestHandler

import pytest

from conftest import reply, serving

CONTENT = bytes(range(256)) * 1000
NAME = "visdial_1.0_val.zip"


def file_server(requests, *, cut_after=None, ranges=True):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.headers["Range"])
            if self.path != f"/{NAME}":
                return reply(self, b"", 404)
            resumes = ranges and self.headers["Range"] and self.headers["If-Range"] in (None, '"v2"')
            start = int(self.headers["Range"][6:-1]) if resumes else 0
            headers = {"ETag": '"v2"', "Content-Length": len(CONTENT) - start}
            if resumes:
                headers["Content-Range"] = f"bytes {start}-{len(CONTENT) - 1}/{len(CONTENT)}"
            return reply(self, CONTENT[start:][:cut_after], 206 if resumes else 200, headers)

    return serving(Handler)


def test_a_broken_download_resumes_where_it_stopped(cli, tmp_path):
    requests = []
    with file_server(requests, cut_after=50_000) as url:
        first = cli("fetch", "val", "--out", tmp_path, "--mirror", url)
        assert first.status == 2 and NAME in first.err and "local copy" in first.err
        assert not (tmp_path / NAME).exists()
        for _ in range(2):
            assert cli("fetch", "val", "--out", tmp_path, "--mirror", url).status == 0
    assert requests == [None, *(f"bytes={n}-" for n in range(50_000, 250_001, 50_000))]
    assert [path.name for path in tmp_path.iterdir()] == [NAME]
    assert (tmp_path / NAME).read_bytes() == CONTENT


@pytest.mark.parametrize("ranges", [True, False])
def test_a_changed_file_or_a_server_without_ranges_starts_over(cli, tmp_path, ranges):
    (tmp_path / f"{NAME}.part").write_bytes(b"old")
    (tmp_path / f"{NAME}.version").write_text('"v1"' if ranges else '"v2"')
    with file_server([], ranges=ranges) as url:
        assert cli("fetch", "val", "--out", tmp_path, "--mirror", url).status == 0
    assert (tmp_path / NAME).read_bytes() == CONTENT


def test_a_missing_file_and_an_unknown_name(cli, tmp_path):
    with file_server([]) as url:
        assert "HTTP 404" in cli("fetch", "vectors", "--out", tmp_path, "--mirror", url).err
        assert "choose from" in cli("fetch", "vall", "--out", tmp_path, "--mirror", url).err
