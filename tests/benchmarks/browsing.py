"""What the benchmarks that drive a browser share."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.conftest import QUIET, browser_path, serve

PATIENCE_MS = 600_000

_WATCH = """() => {
  let pressed = 0;
  addEventListener("keydown", () => (pressed = performance.now()), { once: true, capture: true });
  window.redrawn = new Promise((resolve) =>
    document.querySelector(".js-plotly-plot").once("plotly_react", () =>
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - pressed)))));
}"""


@contextmanager
def browser_and_server():
    with tempfile.TemporaryDirectory() as folder, serve(Path(folder) / "log") as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path(), args=QUIET)
        yield browser, url
        browser.close()


def time_an_edit(page):
    """Seconds from moving the scenario's first slider by one stop to the painting of the new charts."""
    slider = page.locator(".st-key-slider-0").get_by_role("slider")
    slider.focus()
    page.evaluate(_WATCH)
    page.keyboard.press("ArrowRight" if slider.input_value() == "0" else "ArrowLeft")
    return page.evaluate("window.redrawn") / 1000
