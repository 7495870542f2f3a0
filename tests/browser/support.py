import json
import time
from contextlib import suppress

import psutil
from playwright.sync_api import expect

from engine.scenario.checks.validation import to_data
from engine.scenario.storing.files import parse_scenario
from engine.scenario.storing.link_tokens import pack
from tests.browser.conftest import IN_FIREFOX, PATIENCE_SECONDS

_IS_AT_REST = """async (looks) => {
    const pause = () => new Promise((resolve) => setTimeout(resolve, 50));
    const isRunning = () => document.querySelector("[data-testid=stApp]")?.dataset.testScriptState !== "notRunning";
    const isLoading = () =>
        document.querySelector(window.Plotly ? "[data-testid=stSkeleton]" : "[data-testid=stSkeleton], .st-key-plotly")
        || document.fonts.status === "loading";
    // The server never answers a request for a fragment that has gone.
    for (let left = 200; left && (window.lastMessage?.isRequest || isLoading()); left--) await pause();
    const before = window.lastMessage;
    for (let look = 0; look < looks; look++) {
        await pause();
        if (isRunning() || window.lastMessage !== before) return false;
    }
    return true;
}"""
_SCROLL_INTO_VIEW = """async (element) => {
    element.scrollIntoView({ block: "nearest" });
    for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
}"""
_ADDRESS_IS_KEPT = """() => {
    const drawn = document.querySelector("[data-revision]")?.dataset.revision;
    return drawn !== undefined && drawn === document.documentElement.dataset.keptRevision;
}"""


def settle(page, quiet_ms=250):
    """Until all has loaded, the server has answered, and the two have been quiet. A page that polls may never rest."""
    for _ in range(10):
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        if page.evaluate(_IS_AT_REST, quiet_ms // 50):
            return


def expect_value(read, wanted):
    """Like `expect`, for what is not the state of one element."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (found := read()) != wanted:
        assert time.monotonic() < deadline, f"{found} is not {wanted}"
        time.sleep(0.1)


def at_rest(target):
    """For what a run that is under way would move or replace."""
    target.first.wait_for()
    settle(target.page)
    target.page.keyboard.press("Shift")  # After a key, a click is never taken for the second half of a double tap.
    return target


def click(target):
    at_rest(target).click()


def in_view(box):
    """A box's list closes when the page scrolls, and the page hears of a scroll only with its next frame."""
    at_rest(box).evaluate(_SCROLL_INTO_VIEW)
    return box


def wait_for_fixes(page):
    """Until the search is over, its list changes."""
    expect(page.locator(".why-panel .fix").first).to_be_visible()
    expect(page.locator(".why-panel .searching")).to_have_count(0, timeout=4 * PATIENCE_SECONDS * 1000)


def open_tab(page, name):
    click(page.get_by_role("tab", name=name))
    settle(page)


def close_menu(page):
    """A menu that the server fills opens again if it is closed before the server has answered."""
    settle(page)
    page.keyboard.press("Escape")
    expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)
    settle(page)


def press(page, name):
    page.get_by_role("button", name=name).click()


def go_to(page, name):
    click(page.locator(".st-key-pages").get_by_role("link", name=name))
    expect(page.locator(".st-key-this-page")).to_have_text(name)
    settle(page)


def wait_for_address(page):
    """The address and the tab's storage follow an edit or a move of the playhead a moment after the page does."""
    settle(page)
    page.wait_for_function(_ADDRESS_IS_KEPT)


def reload(page):
    wait_for_address(page)
    page.reload()


def open_name(page):
    return page.locator(".st-key-scenario-name")


def scenario_query(scenario):
    """The part of an address that opens a scenario, which is given as YAML or as plain data."""
    text = scenario if isinstance(scenario, str) else json.dumps(scenario)
    return f"scenario={pack(to_data(parse_scenario(text)))}"


def payloads(files):
    """Names with text, or with plain data, as what a file input takes."""
    texts = {name: text if isinstance(text, str) else json.dumps(text) for name, text in files.items()}
    return [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in texts.items()]


def upload(page, files):
    click(page.locator(".st-key-upload").get_by_role("button"))
    settle(page)
    page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(payloads(files))


def fill(box, text):
    """In Firefox, Playwright fills a box by a script, which React does not notice. Keys are slower, but real."""
    if IN_FIREFOX:
        box.page.bring_to_front()  # Of two pages, only one has the focus.
        box.select_text()
        box.page.keyboard.type(text)
    else:
        box.fill(text)


def enter(page, label, text):
    settle(page)
    box = page.get_by_role("textbox", name=label)
    fill(box, text)
    box.press("Enter")


def share_link(page):
    click(page.locator(".st-key-share").get_by_role("button"))
    return page.locator(".st-key-link-scenario code").inner_text()


def download(page, name):
    settle(page)
    with page.expect_download() as started:
        press(page, name)
    return started.value.path().read_text("utf-8-sig")


def workers():
    """Those of the servers. Tests of pages that ran in this very process may have left some of its own."""
    found = []
    for server in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):
            for process in server.children(recursive=True) if "streamlit" in server.cmdline() else ():
                with suppress(psutil.NoSuchProcess):
                    found += [process] * ("engine.worker" in process.cmdline())
    return found


def seek(page, seconds):
    page.get_by_role("slider", name="Time", exact=True).fill(str(seconds * 1000))
