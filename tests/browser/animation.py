"""Films the README's animation from the real dashboard. Run: make animation

Each frame is a screenshot of a page at rest with a set duration, so a slow machine makes the same film.
"""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw, ImageFont, ImageOps
from playwright.sync_api import expect, sync_playwright

from tests.browser.conftest import QUIET, ROOT, browser_path, serve, visit
from tests.browser.support import click, go_to, open_tab, seek, settle

MANIFESTS = ROOT / "docs/examples/gpu-cluster.yaml"
ANIMATION = ROOT / "docs/animation.webp"
WIDTH, HEIGHT, CAPTION_HEIGHT = 1280, 700, 56
INK, HIGHLIGHT = "#1d2433", "#e6007e"
PATIENCE_MS = 300_000  # The search for fixes gives way to all other work on the machine.


class Film:
    def __init__(self, page):
        self.page, self.caption = page, ""
        self.frames, self.durations_ms = [], []

    def shoot(self, seconds, highlight=None, magnify=False):
        """The README shows the film small, so text that matters is magnified beside its place."""
        self.page.mouse.move(0, 0)
        settle(self.page)
        screen = Image.open(BytesIO(self.page.screenshot(scale="css"))).convert("RGB")
        if highlight:
            x, y, width, height = map(highlight.bounding_box().get, ("x", "y", "width", "height"))
            corners = (x - 5, y - 5, x + width + 5, y + height + 5)
            ImageDraw.Draw(screen).rounded_rectangle(corners, radius=8, outline=HIGHLIGHT, width=4)
        if magnify:
            close_up = Image.open(BytesIO(highlight.screenshot())).convert("RGB")
            close_up = ImageOps.expand(ImageOps.expand(close_up, 14, "white"), 5, HIGHLIGHT)
            screen.paste(close_up, (round(x) - close_up.width - 30, min(round(y), HEIGHT - close_up.height - 20)))
        frame = Image.new("RGB", (WIDTH + 4, CAPTION_HEIGHT + HEIGHT + 2), INK)
        frame.paste(screen, (2, CAPTION_HEIGHT))
        font = ImageFont.load_default(32)
        ImageDraw.Draw(frame).text((20, CAPTION_HEIGHT / 2), self.caption, "white", font, anchor="lm")
        self.frames.append(frame)
        self.durations_ms.append(round(seconds * 1000))

    def save(self, path):
        first, *others = self.frames
        first.save(path, save_all=True, append_images=others, duration=self.durations_ms, lossless=True)


def bring_files(page, film):
    film.caption = "1. Drop in your Kubernetes manifests, or a dump of the cluster"
    drop_zone = page.locator(".st-key-drop-zone")
    expect(page.locator(".st-key-dump-command code")).to_be_visible()
    film.shoot(1.5, drop_zone)
    drop_zone.locator("input[type=file]").set_input_files(MANIFESTS)
    simulate = page.locator(".st-key-simulate").get_by_role("button")
    expect(simulate).to_be_visible()
    film.shoot(2, simulate)
    click(simulate)
    expect(page.locator(".js-plotly-plot")).to_have_count(4)


def play(page, film):
    film.caption = "2. Play it: nodes boot, one team borrows every GPU, and the other waits"
    for minute in range(0, 37, 2):
        seek(page, minute * 60)
        film.shoot(0.18)


def ask_why_and_fix(page, film):
    panel = page.locator(".why-panel")
    film.caption = "3. Ask why the pods are pending"
    question = panel.get_by_role("button", name="Why are 4 pods of transcriber pending?")
    film.shoot(1.5, question)
    click(question)
    fix = panel.locator(".fix", has_text="reclaimWithinCohort")
    expect(fix).to_be_attached()
    expect(panel.locator(".searching")).to_have_count(0)
    film.shoot(4, panel.locator(".lead"), magnify=True)

    film.caption = "4. Pick a fix. Each was proved by a run, and says what it costs"
    fix.scroll_into_view_if_needed()
    film.shoot(4, fix, magnify=True)
    click(fix.get_by_role("button", name="Apply"))
    expect(panel.locator(".applied")).to_be_visible()
    expect(panel.locator(".standing")).to_contain_text("no pending pods")
    film.caption = "5. The charts change: the team takes its GPUs back, and its job runs"
    film.shoot(4, page.locator("[data-chart=use]"))


def export(page, film):
    film.caption = "6. Export the change into your own file"
    go_to(page, "Files")
    open_tab(page, "Export")
    result = page.locator(".st-key-export-result")
    expect(result).to_contain_text("1 change")
    film.shoot(3.5, result)


def main():
    expect.set_options(timeout=PATIENCE_MS)
    with TemporaryDirectory() as folder, serve(Path(folder, "log")) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path(), args=QUIET)
        with visit(browser, viewport={"width": WIDTH, "height": HEIGHT}, device_scale_factor=2) as page:
            page.goto(f"{url}/files")
            film = Film(page)
            for scene in (bring_files, play, ask_why_and_fix, export):
                scene(page, film)
    film.save(ANIMATION)


if __name__ == "__main__":
    main()
