"""The page of `suggest --format html`, in headless Chromium."""

import os
import shutil

import pytest
from conftest import PAGES
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

BROWSER, DRIVER = shutil.which("chromium") or shutil.which("chromium-browser"), shutil.which("chromedriver")
pytestmark = pytest.mark.skipif(not (BROWSER and DRIVER), reason="needs chromium and chromedriver on PATH")
ATTACK = "</script><script>document.title='run'</script><img src=x onerror=\"document.title='run'\">"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    quiet = ("gpu", "quic", "background-networking", "component-update", "sync")
    for flag in ("--headless", "--no-first-run", "--disable-dev-shm-usage", *(f"--disable-{name}" for name in quiet)):
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    downloads = tmp_path_factory.mktemp("downloads")
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        driver.downloads = downloads
        yield driver


@pytest.fixture
def show(browser, cli, tmp_path):
    def load(root, *flags):
        (page := tmp_path / "page.html").write_text(
            cli("suggest", root, "--format", "html", *flags).out, encoding="utf-8"
        )
        browser.get(page.as_uri())
        return lambda selector: browser.find_elements("css selector", selector)

    return load


def test_ticks_download_as_records_for_apply(browser, show, folder, cli):
    root = folder({**PAGES, "a.md": "🧶 The loom and the dye.\n"})
    find = show(root, "a.md", "--min-score", "0")
    assert [mark.text for mark in find("mark")] == ["loom", "dye"] and "A loom holds the warp" in find(".link")[0].text
    find("mark")[1].click()
    find("#download")[0].click()
    WebDriverWait(browser, 30).until(lambda _: (browser.downloads / "links.jsonl").exists())
    assert cli("apply", root, browser.downloads / "links.jsonl").status == 0
    assert (root / "a.md").read_text(encoding="utf-8") == "🧶 The loom and the [dye](Dye.md).\n"


def test_a_note_holding_a_script_stays_text(browser, show, folder):
    files = {"<b>a.txt": f"The loom {ATTACK}", "Loom.md": f"---\ntitle: Loom\n---\n`{ATTACK}`"}
    find = show(folder(files), "--min-score", "0", "--to", "Loom")
    assert find("main")[0].text.count(ATTACK) >= 1 and "<b>a" in find("nav")[0].text
    assert browser.title == "Suggested links in notes" and not find("img")


def test_thousands_of_suggestions_and_the_slider(show, folder):
    find = show(folder({**PAGES, **{f"n{n}.md": "The loom, wool and dye." for n in range(1000)}}), "--min-score", "0")
    find("#tick-all")[0].click()
    shown = int(find("#counts")[0].text.split()[0])
    assert shown >= 3000 and find("#counts")[0].text.endswith(f"{shown} ticked") and len(find("*")) < 1000
    find("#score")[0].send_keys(Keys.END)
    assert find("#counts")[0].text == "0 shown, 0 ticked"


def test_text_far_from_a_suggestion_is_folded(show, folder):
    find = show(folder({**PAGES, "a.md": "One.\n\nTwo.\n\nThree.\n\nThe loom.\n"}), "a.md", "--min-score", "0")
    assert "Three." in find("main")[0].text and "Two." not in find("main")[0].text
    find("summary")[0].click()
    assert "Two." in find("main")[0].text
