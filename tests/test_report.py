"""The page, in a real browser."""

import pytest
from PIL import Image

from conftest import HOSTILE, dialog, wrong_on


@pytest.mark.parametrize("width", [375, 1200])
def test_the_page_shows_photo_edit_and_answers_and_text_stays_text(browser, swap, tmp_path, width):
    Image.new("RGB", (64, 48), "red").save(tmp_path / "photo.png")
    dialogs = [dialog("is the <b>shirt</b> red", caption=HOSTILE, image_id=HOSTILE, image=tmp_path / "photo.png")]
    run = swap(dialogs, wrong_on("top"), {"shirt": ["top"]})
    page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(run.report.as_uri())
    page.get_by_text("The dialog so far").click()

    assert page.locator(".exchange > span").all_inner_texts() == [
        *("is the <b>shirt</b> red", "yes"),
        *("is the <b>top</b> red", "no"),
    ]
    assert page.locator("ins").inner_text() == "top"
    assert page.locator("article i").inner_text() == HOSTILE
    assert page.locator("img, script").count() == 0 and page.title() != "1"
    assert "data:image/jpeg" in page.locator(".photo").evaluate("e => getComputedStyle(e).backgroundImage")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert [url for url in requests if not url.startswith("data:")] == [run.report.as_uri()]
