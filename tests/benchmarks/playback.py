"""Measures the Simulate page in Chromium: python -m tests.benchmarks.playback [SCENARIO_FILE]...

With no file, it plays each preset and the large load. That takes about 40 seconds for each.
"""

import sys
import time

from playwright.sync_api import expect

from engine import dump_scenario, load_scenario, preset_names
from engine.scenario.checks.validation import from_data
from tests.benchmarks.browsing import PATIENCE_MS, browser_and_server, time_an_edit
from tests.benchmarks.loads import load
from tests.benchmarks.measuring import tell
from tests.browser.support import upload

PLAY = """async () => {
  const play = document.querySelector(".player .primary");
  const frames = [];
  play.click();
  while (play.textContent === "Pause") frames.push(await new Promise(requestAnimationFrame));
  return frames;
}"""

SEEK = """async (share) => {
  const slider = document.querySelector(".player .scrubber input");
  const start = performance.now();
  slider.value = Math.round(share * slider.max);
  slider.dispatchEvent(new Event("input"));
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return performance.now() - start;
}"""


STEP = """async () => {
  const start = performance.now();
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return performance.now() - start;
}"""


def measure(browser, url, name, scenario):
    # Under another name, it is not among the runs that the server has made.
    text = dump_scenario(scenario.model_copy(update={"name": "Benchmark"}))
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    received = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(len(frame))))
    page.goto(url)
    page.get_by_role("button", name="Next scaling event").click()
    received.clear()
    start = time.monotonic()
    upload(page, {"a.yaml": text})
    expect(page.locator(".player.unplayed")).to_be_visible(timeout=PATIENCE_MS)
    expect(page.locator(".st-key-long-run")).to_have_count(0, timeout=PATIENCE_MS)
    opening = time.monotonic() - start
    page.wait_for_timeout(2000)
    sent = sum(received) / 1e6
    tell(f"{name}: opening", f"{opening:.1f} s, {sent:.2f} MB sent", "5 MB", sent < 5)
    frames = page.evaluate(PLAY)
    rate = (len(frames) - 1) / (frames[-1] - frames[0]) * 1000
    worst = min(sum(begin <= frame < begin + 1000 for frame in frames) for begin in frames if begin + 1000 < frames[-1])
    tell(f"{name}: playing", f"{rate:.0f} frames a second, {worst} in the worst", "30", worst >= 30)
    seek = max(page.evaluate(SEEK, share) for share in (0, 1, 0.1, 0.9, 0.5, 0.51))
    step = max(page.evaluate(STEP) for _ in range(5))
    tell(f"{name}: moving", f"slowest seek {seek:.0f} ms, step {step:.0f} ms", "200 ms", max(seek, step) <= 200)
    if scenario.sliders:
        page.wait_for_timeout(1000)
        edit = time_an_edit(page)
        tell(f"{name}: an edit", f"{edit:.2f} s", "1 s", edit <= 1)
    page.close()


if __name__ == "__main__":
    scenarios = {source: load_scenario(source) for source in sys.argv[1:] or preset_names()}
    if not sys.argv[1:]:
        scenarios["100,000 asks"] = from_data(load("queues"))
    with browser_and_server() as (browser, url):
        for name, scenario in scenarios.items():
            measure(browser, url, name, scenario)
