import shutil
import threading

import pytest

from arsearch.web.server import Server

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture
def url(small_index):
    server = Server(small_index, "127.0.0.1", 0)
    thread = threading.Thread(target=server.run)
    thread.start()
    yield server.url
    server.stop()
    thread.join()


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE).new_page()


@pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")
def test_the_page_in_a_browser(url, page, hostile):
    from playwright.sync_api import expect

    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    hits, total, box = page.locator(".hits > li"), page.locator(".total"), page.get_by_role("combobox")

    def search(text):
        box.fill(text)
        box.press("Enter")

    # Complete and search by keyboard alone.
    page.goto(url)
    expect(box).to_be_focused()
    page.keyboard.type("السفي")
    expect(page.get_by_role("option").first).to_have_text("السفينة")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(total).to_have_text("14 نتيجة")
    expect(hits.first.locator("p mark")).to_have_text("السفينة")
    expect(page.locator("html")).to_have_attribute("dir", "rtl")

    # Page, reload, go back, refine.
    page.get_by_role("link", name="التالي").click()
    expect(hits).to_have_count(4)
    page.reload()
    expect(hits).to_have_count(4)
    page.go_back()
    expect(hits).to_have_count(10)
    page.locator(".chips a", has_text="البحر الميت").first.click()
    expect(box).to_have_value('السفينة "البحر الميت"')
    expect(total).to_have_text("4 نتائج")

    # Take a suggestion, and compare the units in English.
    search("hg'hrm hgalsdm")
    page.locator(".suggestion a").click()
    expect(total).to_have_text("نتيجتان")
    page.get_by_role("link", name="English").click()
    page.get_by_role("link", name="Terms and phrases").click()
    expect(total).to_have_text(["2 results", "1 result"])
    page.get_by_role("link", name="Results", exact=True).click()

    # Open a document on a phone: markup stays text, and emoji do not shift the highlight.
    page.set_viewport_size({"width": 340, "height": 700})
    search("=وبالزيتون")
    expect(hits).to_have_count(1)
    hits.locator("h3 a").click()
    expect(page.locator(".text mark")).to_have_text("وبالزَّيتونِ")
    assert (page.locator(".details dd").first.text_content(), page.locator("h1").text_content()) == hostile
    assert page.evaluate("[window.ran, document.documentElement.scrollWidth <= innerWidth]") == [None, True]
    page.keyboard.press("/")
    expect(box).to_be_focused()

    page.goto(url + "docs")
    page.locator("input[name=q]").first.fill("مصر")
    page.get_by_role("button").first.click()
    expect(page.locator("pre").first).to_contain_text('"id": "egypt"')
    assert not errors
    assert all(request.startswith(url) for request in requests)
