"""The page as a reader uses it, in Chromium, at a desk and on a phone."""

import contextlib
import re
import shutil
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from arsearch.web.server import Server

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PDF = "وثائق/قديمة/نظام.pdf"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")
expect.set_options(timeout=30_000)


@contextlib.contextmanager
def serving(index):
    server = Server(index, "127.0.0.1", 0, name="مكتبة المدينة")
    thread = threading.Thread(target=server.run)
    thread.start()
    yield server.url
    server.stop()
    thread.join()


@pytest.fixture(scope="module")
def small(small_index):
    with serving(small_index) as url:
        yield url


@pytest.fixture(scope="module")
def desk(library):
    with serving(library) as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture(params=[1200, 340], ids=["desktop", "phone"])
def page(request, browser, small, desk):
    """Every flow ends with no script error, no request elsewhere, no markup run and nothing wider than the screen."""
    page, requests, errors = browser.new_page(viewport={"width": request.param, "height": 600}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    state = page.evaluate("[window.ran, document.documentElement.scrollWidth <= innerWidth]")
    page.close()
    assert (errors, state) == ([], [None, True])
    assert all(request.startswith((small, desk)) for request in requests)


def settle(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")


def search(page, text):
    page.locator("#query").fill(text)
    page.keyboard.press("Enter")
    settle(page)


def follow(page, name, role="link"):
    """By keyboard, so that every flow shows that it needs no mouse."""
    page.get_by_role(role, name=name).first.press("Enter")
    settle(page)


def test_home_completion_and_help(page, small):
    page.goto(small)
    expect(page.locator(".brand")).to_have_text("مكتبة المدينة")
    expect(page.locator(".about")).to_contain_text(re.compile("19 وثيقة.*year"))
    expect(page.locator("#query")).to_be_focused()
    page.keyboard.type("السفي")
    expect(page.get_by_role("option").first).to_have_text("السفينة")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".total")).to_have_text("14 نتيجة")
    follow(page, "مساعدة", "button")
    expect(page.get_by_role("dialog")).to_contain_text("جذر:كتب")
    page.keyboard.press("Escape")
    follow(page, "مكتبة المدينة")
    page.locator(".about .chips a").first.press("Enter")
    expect(page.locator(".hits mark").first).to_be_visible()


@pytest.mark.parametrize("typed", ['السفينة "', "السفينة OR", "السفينة -(مصر"])
def test_a_keyphrase_narrows_whatever_was_left_open(page, small, typed):
    page.goto(f"{small}?q={typed}")
    follow(page, "البحر الميت")
    expect(page.locator(".total")).to_have_text("4 نتائج")


def test_browsing_facets_a_range_and_sorting(page, desk):
    page.goto(desk + "?lang=en")
    follow(page, "Browse everything")
    page.get_by_label("Sort").select_option("-year")
    expect(page.locator(".hits h3").first).to_have_text("رحلة 11")

    def open_narrowing():
        if page.viewport_size["width"] < 700:
            page.get_by_text("Narrow the results").press("Enter")

    open_narrowing()
    follow(page, "الجاحظ 2")
    expect(page.locator(".hits h3")).to_have_text(["كتاب الحيوان", "البخلاء"])
    expect(page.locator(".hits .facts").last).to_contain_text(re.compile(f"author الجاحظ.*{2**70 + 1}"))
    open_narrowing()
    page.get_by_label("year: From").fill("1950")
    page.keyboard.press("Enter")
    expect(page.locator(".causes li").last).to_have_text("The filter on year leaves nothing. Without it: 2 documents")
    follow(page, "author: الجاحظ")
    expect(page.locator(".total")).to_have_text("12 results")


def test_related_hits_corrections_and_empty_results(page, desk):
    page.goto(desk + "?q=رحلة الهند")
    expect(page.locator(".total")).to_have_text("4 نتائج")
    expect(page.locator(".related .hits > li")).to_have_count(6)
    search(page, "البخلاء ظغظغظغ")
    expect(page.locator(".causes")).to_contain_text("لا وثيقة تطابق ظغظغظغ")
    search(page, "price:1..5")
    expect(page.locator(".remarks")).to_contain_text(re.compile("لا يوجد حقل باسم price.*author"))
    search(page, "الغفرام")
    expect(page.locator(".remarks")).to_contain_text("فبحثنا عن الغفران")
    follow(page, "ابحث كما كتبتَ")
    expect(page.locator(".causes")).to_contain_text("الغفرام")
    follow(page, "الغفران")
    expect(page.locator(".total")).to_have_text("نتيجة واحدة")


def test_pages_lead_to_their_neighbours_and_their_book(page, desk):
    page.goto(desk + "?q=القانون&lang=en")
    expect(page.locator(".count h2")).to_have_text("1 result · 11 pages or passages")
    lefts = [own.bounding_box()["x"] for own in page.locator("h3 bdi bdi").all()]
    assert len(lefts) > 4 and lefts == sorted(lefts)  # The path's folders stand in their order.
    follow(page, "All 11 in this book")
    assert len(set(page.locator(".hits .facts").all_text_contents())) == 10
    page.goto(f"{desk}?lang=en&doc={PDF}%23page%3D9")
    follow(page, "Next")
    expect(page.locator(".neighbours").first).to_contain_text("10 of 11")
    expect(page.locator(".similar .facts").first).to_contain_text("Page")
    follow(page, "The whole book")
    expect(page.locator(".page-mark")).to_have_text([f"Page {n}" for n in range(1, 12)])


def test_a_long_book_opens_at_its_match(page, desk):
    page.goto(desk + "?q=زرافة&lang=en")
    follow(page, "السفر")
    current, count = page.locator("mark[aria-current]"), page.locator(".matches span")
    expect(count).to_have_text("1 of 3")
    expect(current).to_be_in_viewport()
    assert [own.get_attribute("dir") for own in page.locator(".text p").all()[:2]] == ["ltr", "rtl"]
    follow(page, "Next match", "button")
    page.keyboard.press("Enter")
    expect(count).to_have_text("3 of 3")
    expect(current).to_be_in_viewport()
    expect(page.locator(".parts span").first).to_have_text("Part 2 of 2")
    page.reload()
    expect(current).to_be_in_viewport()
    follow(page, "Previous match", "button")
    expect(count).to_have_text("2 of 3")


def test_the_readers_place_is_kept(page, desk):
    def scrolled(to=None):
        settle(page)
        return page.evaluate("to => (to && scrollTo(0, to), scrollY)", to)

    page.goto(desk + "?q=*&sort=title&lang=en")
    follow(page, "Next")
    link = page.locator("h3 a", has_text="السفر")
    link.focus()
    in_results = scrolled(300)
    page.keyboard.press("Enter")
    in_book = scrolled(2000)
    assert (in_results, in_book) == (300, 2000)
    page.reload()
    assert scrolled() == in_book
    page.go_back()
    expect(link).to_be_focused()
    assert scrolled() == in_results
    page.go_forward()
    expect(page.locator(".text")).to_be_visible()
    assert scrolled() == in_book
    follow(page, "Back to the results")
    assert scrolled() == in_results


def test_the_concordance_and_the_comparison(page, small):
    page.goto(small + "?q=الطاقة الشمسية&lang=en")
    follow(page, "Terms and phrases")
    expect(page.locator(".total")).to_have_text(["2 results", "1 result"])
    expect(page.locator(".badge")).to_have_text([re.compile(own) for own in ("No. 1", "Not on", "No. 1")])
    expect(page.locator(".lookups").last).to_contain_text("(1)")
    search(page, "الكهرباء فرنسا")
    expect(page.locator(".why")).to_contain_text(re.compile("No document has what was looked up|No noun phrase"))
    search(page, "القدس")
    follow(page, "Concordance")
    expect(page.locator("td.match")).to_have_text(["القدس"] * 3)
    with page.expect_download() as download:
        follow(page, "Download all as CSV")
    assert len(Path(download.value.path()).read_text("utf-8-sig").splitlines()) == 4
    page.locator("td.source a").last.press("Enter")
    expect(page.locator(".matches span")).to_have_text("3 of 3")


def test_markup_stays_text_and_emoji_shift_no_highlight(page, small, hostile):
    page.goto(small + "?q==وبالزيتون&view=concordance")
    expect(page.locator("td.after")).to_contain_text("<img")
    follow(page, "النتائج")
    page.locator("h3 a").press("Enter")
    expect(page.locator(".text mark")).to_have_text("وبالزَّيتونِ")
    assert (page.locator(".details dd").first.text_content(), page.locator("h1").text_content()) == hostile
    page.keyboard.press("/")
    expect(page.locator("#query")).to_be_focused()


def test_a_slow_or_stopped_server_and_the_language(page, small):
    held = []
    page.goto(small)
    page.route("**/api/search*", lambda route: held.append(route))
    page.locator("#query").fill("مصر")
    page.keyboard.press("Enter")
    expect(page.get_by_text("في انتظار الخادم")).to_be_visible()
    while not held:
        page.wait_for_timeout(20)
    held.pop().abort()
    expect(page.locator(".notice h2")).to_have_text("تعذّر الاتصال بالخادم")
    page.unroute("**/api/search*")
    follow(page, "أعد المحاولة", "button")
    page.route("**/api/similar*", lambda route: route.fulfill(status=503, json={"detail": "damaged"}))
    follow(page, "تاريخ مصر")
    expect(page.locator(".similar h2")).to_have_text("تتعذّر قراءة الفهرس الآن")
    expect(page.locator(".text")).to_contain_text("جامعة القاهرة")

    page.locator("#query").fill("نصف كلم")
    follow(page, "English")
    expect(page.locator("#query")).to_have_value("نصف كلم")
    page.goto(small + "?doc=none")
    expect(page.locator(".notice h2")).to_have_text("This document is not in the index")


def test_the_api_page(page, small):
    failures = []  # A route that is added just before a request may miss it.
    page.route("**/api/search*", lambda route: route.abort(failures.pop()) if failures else route.continue_())
    page.goto(small + "docs")
    expect(page.locator("#Operators")).to_contain_text(re.compile("2,000 characters.*root:"))
    expect(page.locator("#Errors code")).to_have_text(["400", "404", "422", "503"])
    expect(page.locator("form", has_text="GET /api/document")).to_contain_text("id required")
    page.locator("textarea[name=filter]").first.fill("id:egypt\nid:sun")
    page.get_by_role("button").first.press("Enter")
    expect(page.locator("pre").first).to_contain_text('"total": 2')
    failures.append("failed")
    page.keyboard.press("Enter")
    expect(page.locator("pre").first).to_have_text(re.compile(r"^GET \S+\sThe server cannot be reached.$"))
