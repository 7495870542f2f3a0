"""Opens the large load in Chromium, and asks why:  python -m tests.benchmarks.long_runs [SIZE]

Times are those on the wall, as a visitor meets them, so the machine should be quiet. The CPU time beside them is that
of the server and its workers. It takes about a minute.
"""

import json
import sys
import tempfile
from pathlib import Path
from time import monotonic

import psutil

from tests.benchmarks.browsing import PATIENCE_MS, browser_and_server, time_an_edit
from tests.benchmarks.loads import load
from tests.benchmarks.measuring import measure, tell
from tests.browser.support import click, settle, workers

MOMENTS = (0.7, 0.2, 0.55, 0.54, 0.9, 0.35)
"""Shares of the run. Most moves are backwards or far."""

_ASK_AT = """async (share) => {
  const slider = document.querySelector(".player .scrubber input");
  const start = performance.now();
  slider.value = Math.round(share * slider.max);
  slider.dispatchEvent(new Event("input"));
  while (document.querySelector(".why-panel .reply").ariaBusy !== "false") await new Promise(requestAnimationFrame);
  return (performance.now() - start) / 1000;
}"""


def wait_for(page, condition):
    page.wait_for_function(condition, timeout=PATIENCE_MS, polling=25)
    return monotonic()


def cpu_seconds():
    """Of the server and its workers, which are all the Python processes that this one has started and not ended."""
    processes = (each for each in psutil.Process().children(recursive=True) if "python" in each.name())
    return sum(sum(each.cpu_times()[:2]) for each in processes)


def time_edit(page):
    settle(page)
    seconds = time_an_edit(page)
    tell("a preset: an edit to redrawn charts", f"{seconds:.2f} s", "0.85 s", seconds <= 0.85)


def time_opening(page, file, command, command_cpu):
    click(page.locator(".st-key-upload").get_by_role("button"))
    settle(page)
    start, cpu_before = monotonic(), cpu_seconds()
    page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(file)
    first = wait_for(page, "document.querySelector('[data-chart=use] [data-key=\"root.a.q0\"]')") - start
    tell("queues: first charts", f"{first:.1f} s; {cpu_seconds() - cpu_before:.1f} s of CPU", "2 s", first <= 2)
    stages = {
        "open": "!document.querySelector('.st-key-long-run') && !/run is over/.test(findings.textContent)",
        "with its feed": "/^(?!Press Play)./.test(document.querySelector('.player .caption .text').textContent)",
        "with its findings": "!findings.textContent.includes('Looking through')",
    }
    for stage, condition in stages.items():
        seconds = wait_for(page, f"((findings) => {condition})(document.querySelector('.findings'))") - start
        in_cpu = (cpu_seconds() - cpu_before) / command_cpu
        figure = f"{seconds:.1f} s, {seconds / command:.2f} times the command's {command:.1f} s; CPU {in_cpu:.2f} times"
        tell(f"queues: {stage}", figure, "1.3 times", seconds <= 1.3 * command)
        if stage == "open":
            page.get_by_role("slider", name="Time", exact=True).fill("3600000")


def time_answers(page):
    page.locator('[data-chart=pending] [data-key="root.a.q0"]').click()
    page.locator(".why-panel .standing").wait_for(timeout=PATIENCE_MS)
    seconds = [page.evaluate(_ASK_AT, share) for share in MOMENTS]
    tell("queues: why", ", ".join(f"{each:.1f}" for each in seconds) + " s", "2 s", max(seconds) <= 2)
    print(f"Its worker holds {max(each.memory_info().rss for each in workers()) / 1e6:.0f} MB.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, browser_and_server() as (browser, url):
        file = Path(folder) / "queues.json"
        file.write_text(json.dumps(load("queues", float(sys.argv[1]) if sys.argv[1:] else 1)))
        start = monotonic()
        (use,) = measure(["-m", "engine", "run", file, "--json"])
        command = monotonic() - start
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(url)
        page.locator(".js-plotly-plot").first.wait_for(timeout=PATIENCE_MS)
        time_edit(page)
        time_opening(page, file, command, use.seconds)
        time_answers(page)
