from playwright.sync_api import expect

from engine.scenario.storing.link_tokens import pack
from tests.browser.simulate.support import begin_act, plots, point, show_events
from tests.browser.support import at_rest, expect_value, go_to, press, settle, wait_for_address, workers

PATIENCE_MS = 120_000


def steady(times, runtime=50):
    """Ten asks a minute."""
    job = {"name": "steady", "count": 10, "runtime": runtime, "repeat": {"every": 60, "times": times}}
    return {"name": "Steady", "pools": [{"name": "n", "resources": {"cpu": 8}, "initial": 1}], "jobs": [job]}


def test_a_long_run_shows_its_charts_so_far_and_ends_with_a_cancel_or_its_tab(page, app_url):
    page.goto(f"{app_url}/?scenario={pack(steady(50_000))}")
    progress = page.locator(".st-key-long-run")
    expect(progress).to_contain_text("It has reached")
    expect(page.locator(".js-plotly-plot").first).to_be_visible(timeout=PATIENCE_MS)
    press(page, "Cancel")
    expect(progress).to_contain_text("You cancelled the run at")
    expect_value(workers, [])
    page.get_by_role("slider", name="Time", exact=True).fill("10000")
    expect(page.locator("[data-figure=pending] .value")).to_have_text("2")

    press(page, "Run it again")
    expect(progress).to_contain_text("It has reached")
    expect_value(lambda: bool(workers()), True)
    page.goto("about:blank")
    expect_value(workers, [])


def test_a_long_run_keeps_its_playhead_through_a_reload_and_a_slider_move(page, app_url):
    def expect_playhead_kept():
        # On a fast machine, it could come and go between two of the looks that `expect` takes.
        page.wait_for_function("document.querySelector('.st-key-long-run')?.checkVisibility()")
        expect(progress).to_have_count(0, timeout=PATIENCE_MS)
        expect(page.locator(".player .now")).to_have_text("1d23h")

    progress, sliders = page.locator(".st-key-long-run"), [{"path": "seed", "label": "Seed", "values": [0, 1]}]
    page.goto(f"{app_url}/?at={47 * 3_600_000}&scenario={pack(steady(2880) | {'sliders': sliders})}")
    expect(page.locator(".js-plotly-plot").first).to_be_visible(timeout=PATIENCE_MS)
    wait_for_address(page)
    page.reload()
    expect_playhead_kept()
    at_rest(page.get_by_role("slider", name="Seed")).press("ArrowRight")
    expect_playhead_kept()


def test_a_finished_long_run_answers_why_takes_an_act_and_compares(page, app_url):
    page.goto(f"{app_url}/?at=10000&scenario={pack(steady(600))}")
    expect(page.locator(".player .clock")).to_contain_text("of 10h", timeout=PATIENCE_MS)
    expect(page.locator(".st-key-long-run")).to_have_count(0)
    page.get_by_role("button", name="Why are 2 pods of steady pending?").click()
    expect(page.locator(".why-panel [data-code=no_room]")).to_be_visible(timeout=PATIENCE_MS)
    page.get_by_label("Split what is pending").select_option(index=1)
    expect(page.locator("[data-chart=pending]")).to_contain_text("full", timeout=PATIENCE_MS)
    begin_act(page, "Cancel a job", "Job")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    go_to(page, "Compare")
    expect(page.get_by_role("row", name="Pods completed")).to_contain_text("6,000")


def test_a_long_run_gets_its_feed_and_findings_once_it_is_open_and_every_change_in_a_zoom(page, app_url):
    def times_of_pending():
        traces = "plot.data.filter(trace => trace.meta.role === 'pending').flatMap(trace => trace.x)"
        return {time for each in plots(page, traces) for time in each if 30_000 <= time < 31_200}

    page.goto(f"{app_url}/?scenario={pack(steady(1500, runtime=20))}")
    expect(page.locator(".player .clock")).to_contain_text("of 1d", timeout=PATIENCE_MS)
    expect(page.locator(".findings")).to_contain_text("33% of the total node-hours", timeout=PATIENCE_MS)
    show_events(page)
    expect(page.locator(".feed .entry").nth(1)).to_contain_text("Job steady submitted 10 pods")
    expect(page.locator(".st-key-long-run")).to_have_count(0)  # The charts move up when it goes.
    settle(page)

    every_change = {minute + second for minute in range(30_000, 31_200, 60) for second in (0, 20)}
    assert times_of_pending() < every_change
    page.mouse.move(*point(page, "pending", 0.3))
    page.mouse.down()
    page.mouse.move(*point(page, "pending", 0.4), steps=3)
    page.mouse.up()
    expect_value(times_of_pending, every_change)
