"""One visitor's edits, while another works with a long run:  python -m tests.benchmarks.neighbours [SIZE]"""

import statistics
import sys

from playwright.sync_api import expect

from tests.benchmarks.browsing import PATIENCE_MS, browser_and_server, time_an_edit
from tests.benchmarks.loads import load
from tests.benchmarks.measuring import tell
from tests.browser.support import payloads, press, upload

SIZE = 0.3
"""30,000 asks. At size 1 the scenario has more values than a lesson may hold."""
VIEWPORT = {"width": 1440, "height": 900}


def lesson_on(scenario):
    nodes = scenario["pools"][0]["min"]
    control = {"label": "Nodes", "path": "pools[gpu].min", "values": [nodes, nodes - 1], "solution": str(nodes - 1)}
    goal = {"text": "One node fewer", "figure": "peak_nodes", "at_most": nodes - 1}
    stop = {"title": "Fewer nodes", "at": "3h", "text": "Take a node away.", "why": {"queue": "root.a"}}
    change = {"controls": [control], "goals": [goal], "solved": "That is all."}
    return {"title": "A large cluster", "scenario": scenario | {"duration": "6h"}, "stops": [stop | {"change": change}]}


def heavy_work(page, scenario):
    """Begins each piece of work in turn, and yields its name and what shows that it is over."""
    upload(page, {"load.json": scenario})
    page.locator(".st-key-long-run").wait_for()
    yield "running", lambda: not page.locator(".st-key-long-run").count()
    page.get_by_role("slider", name="Time", exact=True).press("End")
    press(page, "Act…")
    yield "acting", page.locator(".st-key-act-form").count
    page.keyboard.press("Escape")
    press(page, "Time and money")
    yield "splitting", page.locator(".st-key-wait-bars .js-plotly-plot").count
    page.keyboard.press("Escape")
    page.locator(".st-key-pages").get_by_role("link", name="Compare").click()
    yield "comparing", page.locator(".st-key-shared-timelines .js-plotly-plot").count
    downloads = []
    page.on("download", lambda download: downloads.append(download))
    press(page, "Download report")
    yield "reporting", lambda: downloads
    page.locator(".st-key-pages").get_by_role("link", name="Lessons").click()
    files = payloads({"lesson.json": lesson_on(scenario)})
    page.locator(".st-key-own-lesson input[type=file]").set_input_files(files)
    yield "teaching", page.locator(".st-key-lesson-run .js-plotly-plot").count


def visit(browser, url):
    page = browser.new_page(viewport=VIEWPORT)
    page.set_default_timeout(PATIENCE_MS)
    page.goto(url)
    expect(page.locator(".js-plotly-plot")).to_have_count(4, timeout=PATIENCE_MS)
    return page


def tell_edits(work, seconds):
    figure = f"median {statistics.median(seconds):.2f} s, slowest of {len(seconds)} {max(seconds):.2f} s"
    tell(work, figure, "2 s", max(seconds) <= 2)


if __name__ == "__main__":
    with browser_and_server() as (browser, url):
        editor, neighbour = visit(browser, url), visit(browser, url)
        tell_edits("An edit, with nothing beside it", [time_an_edit(editor) for _ in range(4)])
        for name, is_over in heavy_work(neighbour, load("queues", float(sys.argv[1]) if sys.argv[1:] else SIZE)):
            seconds = [time_an_edit(editor)]
            while not is_over():
                assert sum(seconds) * 1000 < PATIENCE_MS, f"The other visitor is still {name}."
                seconds.append(time_an_edit(editor))
            tell_edits(f"An edit, while another is {name}", seconds)
