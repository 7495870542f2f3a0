"""Measures the Simulate page in Chromium: python -m tests.benchmarks.playback [SCENARIO_FILE]...

With no file, it plays each preset. It needs the test dependencies, and takes about 40 seconds for each scenario.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from engine.scenario.files import dump_scenario, load_scenario, preset_names
from tests.browser.conftest import BROWSERS, QUIET, serve

PATIENCE_MS = 600_000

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


def measure(browser, url, source):
    scenario = load_scenario(source)
    # Under another name, it is not in the session's cache of runs.
    text = dump_scenario(scenario.model_copy(update={"name": "Benchmark"}))
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    received = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: received.append(len(frame))))
    page.goto(url)
    page.get_by_role("button", name="Next scaling event").click()
    page.get_by_role("button", name="Upload").click()
    page.locator("input[type=file]").wait_for(state="attached")
    received.clear()
    start = time.monotonic()
    page.locator("input[type=file]").set_input_files(
        {"name": "a.yaml", "mimeType": "text/plain", "buffer": text.encode()}
    )
    expect(page.locator(".player.unplayed")).to_be_visible(timeout=PATIENCE_MS)
    opening, sent = time.monotonic() - start, sum(received)
    page.wait_for_timeout(1000)
    frames = page.evaluate(PLAY)
    seconds = (frames[-1] - frames[0]) / 1000
    worst = min(sum(begin <= frame < begin + 1000 for frame in frames) for begin in frames if begin + 1000 < frames[-1])
    seek = max(page.evaluate(SEEK, share) for share in (0, 1, 0.1, 0.9, 0.5, 0.51))
    page.close()
    return (
        f"{scenario.name}: opened in {opening:.1f} s with {sent / 1e6:.2f} MB sent; played in {seconds:.1f} s at "
        f"{(len(frames) - 1) / seconds:.0f} frames a second ({worst} in the worst second); slowest seek {seek:.0f} ms"
    )


def main(sources):
    path = os.environ.get("SCALESCOPE_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)))
    with tempfile.TemporaryDirectory() as folder, serve(Path(folder) / "log") as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        for source in sources:
            print(measure(browser, url, source), flush=True)
        browser.close()


if __name__ == "__main__":
    main(sys.argv[1:] or preset_names())
