"""A report, opened from a file with no server and no network."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest
from playwright.sync_api import expect

from engine import load_scenario, simulate

NAME = "</script></iframe><img src=x>"


@pytest.mark.main_flow
def test_a_report_plays_steps_and_answers_its_findings(browser, tmp_path):
    run = simulate(load_scenario("gpu-preemption", {"name": NAME, "pools[0].name": NAME}))
    run.report(file := tmp_path / "report.html")
    with browser.new_context(offline=True, viewport={"width": 1366, "height": 650}) as context:
        page, requests, errors = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(file.as_uri())
        player = page.frame_locator("iframe")
        now = player.locator(".clock .now")
        expect(player.locator(".js-plotly-plot")).to_have_count(4)

        player.get_by_label("Step size").select_option("1m")
        player.get_by_label("Step forward").click()
        expect(now).to_have_text("1m00s")
        page.keyboard.press("ArrowRight")
        expect(now).to_have_text("2m00s")
        player.get_by_role("button", name="Play", exact=True).click()
        expect(now).not_to_have_text("2m00s")
        player.get_by_role("button", name="Pause").click()
        expect(player.get_by_role("button", name="Act…")).to_be_hidden()

        player.get_by_label("Reset").click()
        player.get_by_label("Next preemption").click()
        player.get_by_label("Why this event?").click()
        expect(player.locator(".why-panel [data-code]:visible").first).to_be_visible()
        player.get_by_label("Back to the questions and findings").click()
        player.locator(".finding").first.click()
        expect(player.locator(".why-panel [data-code]:visible").first).to_be_visible()
        player.get_by_label("Step forward").click()
        expect(player.locator(".why-panel")).to_contain_text("scalescope why FILE --")

        expect(player.locator(".charts")).to_contain_text(NAME)
        assert player.locator("img").count() + page.locator("img").count() == 0
        assert ([url for url in requests if not url.startswith("blob:") and url != file.as_uri()], errors) == ([], [])


def test_the_player_waits_for_the_rest_of_a_report_that_arrives_slowly(browser, tmp_path):
    simulate("gpu-preemption").report(file := tmp_path / "report.html")
    whole, may_finish = file.read_bytes(), Event()
    inside_plotly = whole.index(b'<script id="plotly">') + 1_000_000

    class Slowly(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(whole[:inside_plotly])
            may_finish.wait()
            self.wfile.write(whole[inside_plotly:])

    with ThreadingHTTPServer(("127.0.0.1", 0), Slowly) as server, browser.new_context() as context:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            page = context.new_page()
            page.goto(f"http://127.0.0.1:{server.server_port}", wait_until="commit")
            player = page.frame_locator("iframe")
            expect(player.locator("#status")).to_have_text("Loading the player…")
            # By the third frame, the player has been told that it is in view.
            for _ in range(3):
                player.locator("body").evaluate("() => new Promise(requestAnimationFrame)")
        finally:
            may_finish.set()
            server.shutdown()
        expect(player.locator(".js-plotly-plot")).to_have_count(4)
