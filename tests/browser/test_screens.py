"""A low laptop, and a phone."""

import re

import pytest
from playwright.sync_api import expect

from engine.lessons.files import load_shipped
from tests.browser.conftest import visit
from tests.browser.simulate.support import now, open_preset, plots, press
from tests.browser.support import click, expect_value, seek, settle, wait_for_fixes

_CUT_OFF = """() => [...document.querySelectorAll(".player :is(.legend, .word, .figure, .caption, .question)")]
    .filter((part) => part.scrollHeight > part.clientHeight + 2 || part.scrollWidth > part.clientWidth + 1)
    .map((part) => part.textContent)"""


def overflow(page):
    """How far the page scrolls sideways, and down."""
    return page.get_by_test_id("stMain").evaluate(
        "m => [m.scrollWidth - m.clientWidth, m.scrollHeight - m.clientHeight]"
    )


def expect_whole(*parts):
    for part in parts:
        expect(part).to_be_in_viewport(ratio=0.99)


@pytest.mark.main_flow
def test_on_a_low_laptop_all_fits_the_cause_stays_in_view_and_the_zoom_follows_the_playhead(page, app_url):
    page.set_viewport_size({"width": 1366, "height": 650})
    page.goto(app_url)
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    settle(page)
    assert page.locator(".st-key-top-bar").bounding_box()["height"] < 60

    seek(page, 9 * 3600 + 1800)
    page.locator(".player .question").first.click()
    cause = page.locator(".why-panel .lead [data-code=pool_max]")
    wait_for_fixes(page)
    expect_whole(cause, page.locator(".fix").first)
    expect(page.locator("[data-code=no_room]")).to_be_hidden()
    for fold in page.locator(".why-panel summary").all():
        fold.click()
    page.locator(".reply").evaluate("reply => reply.scrollTop = reply.scrollHeight")
    assert page.locator(".reply").evaluate("reply => reply.scrollTop") > 0
    expect_whole(cause)

    open_preset(page, "Four teams size their GPU guarantees")  # It has the longest keys.
    expect_whole(*page.locator(".player .chart").all(), page.locator(".player .ticks"))
    expect_value(lambda: (overflow(page), page.evaluate(_CUT_OFF)), ([0, 0], []))
    last_key = page.locator("[data-chart=preemptions] .key").last
    expect(last_key).to_be_hidden()
    page.locator("[data-chart=preemptions] .fold").click()
    expect(last_key).to_be_visible()

    for _ in range(3):
        press(page, "Zoom in")
    [start, end] = plots(page, "plot.layout.xaxis.range")[0]
    slider = page.get_by_role("slider", name="Time", exact=True)

    def expect_followed():
        [[early, late], *others] = plots(page, "plot.layout.xaxis.range")
        assert early <= int(slider.input_value()) / 1000 <= late
        assert (late - early, others) == (pytest.approx(end - start), [[early, late]] * 3)

    press(page, "Play")
    page.wait_for_function("end => document.querySelector('.scrubber input').value > end * 1000", arg=end)
    press(page, "Pause")
    expect_followed()
    seek(page, 6 * 3600)
    expect_followed()
    for name in ("Reset", "Next preemption", "Step back"):
        press(page, name)
        expect_followed()


def test_on_a_phone_a_lesson_is_taken_and_its_run_is_played_and_asked_about(browser, app_url):
    stops = load_shipped("basics").stops
    with visit(browser, viewport={"width": 390, "height": 664}, has_touch=True, is_mobile=True) as page:
        page.goto(f"{app_url}/lessons?lesson=basics&stop=2")
        next_button, heading = page.locator(".st-key-lesson-next button"), page.locator(".st-key-lesson h2")
        click(page.get_by_role("button", name=stops[1].predict.answer, exact=True))
        expect_whole(page.locator(".verdict.right"), next_button)
        page.locator(".player .headline").scroll_into_view_if_needed()
        expect_whole(page.get_by_role("button", name="Play"), next_button)
        click(next_button)
        expect(heading).to_have_text(stops[2].title)
        expect_whole(heading)
        assert overflow(page)[0] == 0

        click(page.get_by_role("button", name="Open in the simulator"))
        expect(page.locator(".player:not(.projected) .js-plotly-plot")).to_have_count(4)
        settle(page)
        chart, step = page.locator("[data-chart=nodes] .nsewdrag"), page.get_by_role("button", name="Step back")
        expect_whole(page.locator(".st-key-question h3"), chart, step, page.get_by_role("button", name="Play"))
        box = chart.bounding_box()
        assert box["width"] > 300
        assert min(step.bounding_box()["width"], step.bounding_box()["height"]) >= 44
        expect_value(lambda: (overflow(page)[0], page.evaluate(_CUT_OFF)), (0, []))

        chart.tap(position={"x": box["width"] * 0.15, "y": 20})
        expect(now(page)).to_have_text(re.compile(r"^(2m5\d|3m0\d)s$"))
        touch, x = page.context.new_cdp_session(page), box["x"] + 100
        for kind, rise in (("touchStart", 0), ("touchMove", 40), ("touchMove", 120)):
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": box["y"] + 60 - rise}]})
        page.wait_for_function("document.querySelector('[data-testid=stMain]').scrollTop > 50")
        settle(page)  # A finger that lifts as it moves flings the page, and the next tap would only stop that.
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        expect(page.get_by_role("button", name="Show the whole run")).to_be_hidden()

        page.locator('[data-chart=pending] [data-key="root.students"]').tap()
        expect_whole(page.locator(".lead [data-code=queue_max]"), step)
        page.get_by_role("button", name="Charts", exact=True).tap()
        expect_whole(chart)
