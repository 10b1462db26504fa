"""The page of `suggest --format html`, opened from a file in headless Chromium and Firefox."""

import json
import os
import shlex
import shutil

import pytest
from conftest import PAGES
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

ATTACK = "</script><script>document.title='run'</script><img src=x onerror=\"document.title='run'\">"
NOTES = {"a.md": "🧶 The loom and the dye and the wool.\n", "b.md": "Our dye is blue.\n"}


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]} on PATH")


def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox", "firefox-esr")
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium-browser")
    quiet = ("gpu", "quic", "background-networking", "component-update", "sync")
    for flag in ("--headless", "--no-first-run", "--disable-dev-shm-usage", *(f"--disable-{name}" for name in quiet)):
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


@pytest.fixture(scope="module", params=[chromium, firefox])
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with request.param(downloads) as driver:
        driver.set_window_size(1200, 800)
        driver.downloads = downloads
        yield driver


class Page:
    def __init__(self, browser):
        self.browser = browser

    def __call__(self, selector):
        return self.browser.find_element("css selector", selector)

    def count(self, selector):
        return len(self.browser.find_elements("css selector", selector))

    def press(self, keys):
        webdriver.ActionChains(self.browser, duration=0).send_keys(keys).perform()

    def download(self):
        """The arguments of the command that the page shows, and the records in its file."""
        self.press("d")
        *words, name = shlex.split(self("#command").text)
        path = self.browser.downloads / os.path.basename(name)
        WebDriverWait(self.browser, 30, 0.05).until(lambda _: path.exists() and path.stat().st_size)
        path = path.rename(path.with_name("taken.jsonl"))
        return [*words[1:], path], [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def show(browser, cli, tmp_path):
    def load(root, *flags):
        run = cli("suggest", root, "--format", "html", "--min-score", "0", *flags)
        (path := tmp_path / "page.html").write_text(run.out, encoding="utf-8")
        browser.get(path.as_uri())
        return Page(browser)

    return load


@pytest.fixture
def root(folder):
    return folder(PAGES | NOTES, "my notes")


@pytest.fixture
def page(show, root):
    """In the order loom, dye, wool, dye."""
    page = show(root, *NOTES)
    page("#order").send_keys(Keys.DOWN)
    page.press("kkk")
    return page


def test_two_downloads_reach_the_text_and_the_decisions(page, root, cli):
    assert page("#context mark").text == "loom" and "A loom holds the warp" in page("#targets").text
    page.press("yn")
    assert cli(*page.download()[0]).status == 0
    page.press("y")
    assert cli(*page.download()[0]).status == 0
    assert (root / "a.md").read_text(
        encoding="utf-8"
    ) == "🧶 The [loom](Loom.md) and the dye and the [wool](Wool.md).\n"
    lines = (root / ".linkdisc/decisions.jsonl").read_text().splitlines()
    verdicts = [(item["verdict"], item["phrase"]) for item in map(json.loads, lines)]
    assert verdicts == [("accept", "loom"), ("accept", "wool"), ("reject", "dye")]


def test_answers_outlast_reload_back_and_clearing(page, browser):
    page.press("yp")
    counts = "1 accepted, 2 rejected, 1 to go"
    browser.refresh()
    assert (page("#counts").text, page("#context mark").text) == (counts, "wool")
    browser.get("about:blank")
    browser.back()
    page("#clear").click()
    browser.refresh()
    assert page("#counts").text == "0 accepted, 0 rejected, 4 to go"
    page.press("u")
    assert page("#counts").text == counts and page.download()[1][1] == {"verdict": "reject", "phrase": "dye"}


def test_the_slider_drops_no_answer_and_bulk_ticks_are_unreviewed(page):
    page.press("y")
    page("#accept-all").click()
    page("#score").send_keys(Keys.END)
    assert page("#empty").is_displayed()
    assert sorted(record.get("verdict", "") for record in page.download()[1]) == ["", "", "", "accept"]


def test_another_target_comes_with_its_own_score_and_the_focus_stays(show, folder, cli, browser):
    root = folder({"x/Loom.md": "One.", "y/Loom.md": "Two, and a loom.", "a.md": "The loom ran."})
    (link,) = cli("suggest", root, "a.md", "--min-score", "0", "--format", "jsonl").records
    page = show(root, "a.md")
    page("#targets > :nth-child(2)").send_keys(Keys.ENTER)
    assert browser.switch_to.active_element == page("#targets > :nth-child(2)")
    command, (record,) = page.download()
    assert {key: record[key] for key in ("target", "score")} == link["alternatives"][0]
    assert cli(*command).status == 0 and record["target"] in (root / "a.md").read_text()


def test_five_hundred_suggestions_by_keyboard_alone(show, folder):
    notes = {f"n{number}.md": "The loom ran." for number in range(500)}
    page = show(folder({"Loom.md": PAGES["Loom.md"]} | notes), "--to", "Loom")
    page.press("yyyn" * 5 + "/n399")
    assert page("#counts").text == "15 accepted, 5 rejected, 480 to go"
    page.press(Keys.ENTER + "n")
    assert "1 of 1 " in page("#place").text and page("#context mark").get_attribute("class") == "rejected"
    page.press("u/" + Keys.BACKSPACE + Keys.ENTER + "s")
    assert " of 500 " in page("#place").text and page("#counts").text == "15 accepted, 5 rejected, 480 to go"
    assert page.count("#list li") < 210 and page('#list [aria-current="true"]').is_displayed()


def test_a_note_holding_a_script_stays_text(browser, show, folder):
    page = show(
        folder({"<b>a.txt": f"The loom {ATTACK}", "Loom.md": f"---\ntitle: Loom\n---\n`{ATTACK}`"}), "--to", "Loom"
    )
    assert page("main").text.count(ATTACK) >= 1 and "<b>a" in page("#place").text
    assert browser.title == "Suggested links in notes" and not page.count("img")
    assert "1 page here cannot be edited" in page("#warning").text


def test_a_collection_that_cannot_be_edited_says_so(show, tmp_path):
    lines = [{"id": "a", "text": "The loom ran."}, {"id": "b", "title": "Loom", "text": "It weaves."}]
    (path := tmp_path / "c.jsonl").write_text("\n".join(map(json.dumps, lines)))
    page = show(path)
    assert "cannot be edited in place" in page("#warning").text and not page.count("#command")


def test_previews_hold_no_callout_markup_and_the_page_opens_on_request(show, folder):
    files = {"Loom.md": "> [!note]- Old\n> Aside.\n\nIt weaves.", "a.md": "> [!tip] Hint\n> Far away.\n\nThe loom."}
    page = show(folder(files), "a.md", "--to", "Loom")
    assert page("#targets .note:not(small)").text == "It weaves." and "Far away" not in page("main").text
    page.press("o")
    WebDriverWait(page.browser, 30, 0.05).until(lambda _: "Hint Far away." in page("main").text)
    assert "[!" not in page("main").text


def test_nothing_overflows_a_phones_width(page, browser, tmp_path):
    """A window cannot be made so narrow, but a frame can."""
    (frame := tmp_path / "phone.html").write_text('<iframe src="page.html" width="340" height="640"></iframe>')
    browser.get(frame.as_uri())
    browser.switch_to.frame(0)
    widths = browser.execute_script(
        "const root = document.documentElement; return [root.scrollWidth, root.clientWidth]"
    )
    assert widths[0] <= widths[1] and page("#context").rect["width"] > 250
