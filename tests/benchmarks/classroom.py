"""Forty browser sessions on one server, one of them with the large load:  python -m tests.benchmarks.classroom"""

import statistics
import time
from contextlib import suppress

import psutil
from playwright.sync_api import expect

from engine import load_scenario, with_settings
from engine.scenario.checks.validation import to_data
from engine.scenario.storing.link_tokens import pack
from tests.benchmarks.browsing import PATIENCE_MS, browser_and_server, time_an_edit
from tests.benchmarks.loads import load
from tests.benchmarks.measuring import tell
from tests.browser.support import open_name, upload

SESSIONS = 40
EDITORS = 10
CLASSES = 2


def server():
    return next(each for each in psutil.Process().children() if "streamlit" in each.cmdline())


def megabytes():
    total = 0
    for process in [server(), *server().children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


def join(browser, url, number):
    """Each has a name and a seed of its own, so that no two share a run."""
    scenario = with_settings(load_scenario("three-teams"), {"name": f"Student {number}", "seed": number})
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.goto(f"{url}/?scenario={pack(to_data(scenario))}")
    expect(page.locator(".js-plotly-plot")).to_have_count(4, timeout=PATIENCE_MS)
    return page


def tell_edits(work, pages):
    seconds = [time_an_edit(page) for page in pages]
    figure = f"median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s"
    tell(work, figure, "2 s", max(seconds) <= 2)


def lesson(browser, url, first):
    """Gives the server's memory at its fullest, and after all have left."""
    pages = [join(browser, url, first + number) for number in range(SESSIONS)]
    tell_edits(f"An edit, among {SESSIONS} sessions", pages[:EDITORS])
    large = pages.pop()
    upload(large, {"load.json": load("queues")})
    expect(large.locator(".st-key-long-run")).to_contain_text("It has reached", timeout=PATIENCE_MS)
    tell_edits("The same, beside the large load", pages[EDITORS : EDITORS + 5])
    assert large.locator(".st-key-long-run").count(), "The large load ended before the edits did."
    fullest = megabytes()
    expect(large.locator(".st-key-long-run")).to_have_count(0, timeout=PATIENCE_MS)
    own = sum(open_name(page).inner_text().split()[1] == str(first + at) for at, page in enumerate(pages))
    tell("Sessions that see their own scenario", f"{own} of {len(pages)}", "all", own == len(pages))
    fullest = max(fullest, megabytes())
    for page in [*pages, large]:
        page.context.close()
    time.sleep(10)
    tell("Workers left", str(len(server().children())), "none", not server().children())
    return fullest, megabytes()


if __name__ == "__main__":
    with browser_and_server() as (browser, url):
        join(browser, url, 0).context.close()
        before = megabytes()
        print(f"The server takes {before:.0f} MB after one visit")
        for number in range(1, CLASSES + 1):
            full, left = lesson(browser, url, 100 * number)
            print(
                f"With class {number} it takes {full:.0f} MB, workers included, and {left:.0f} MB once they have left"
            )
