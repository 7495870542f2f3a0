"""The parts of the Simulate page, and what a visitor does with them."""

import re

from playwright.sync_api import expect

from tests.browser.support import click, scenario_query, settle
from tests.browser.support import upload as upload_files


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_preset(page, name):
    clock = page.locator(".player .clock")
    before = clock.inner_text().partition(" of ")[2]
    click(page.get_by_role("button", name="Presets"))
    click(page.get_by_role("button", name=name))
    expect(clock).to_have_text(re.compile(f"^0s of (?!{before}$)"))
    expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)
    settle(page)


def open_simulate(page, app_url, scenario, length):
    """Quicker than an upload, which draws the page twice."""
    page.goto(f"{app_url}/?{scenario_query(scenario)}")
    expect(page.locator(".player .clock")).to_have_text(f"0s of {length}")
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    settle(page)
    return page


def upload(page, scenario, length):
    upload_files(page, {"scenario.yaml": scenario})
    expect(page.locator(".player .clock")).to_have_text(f"0s of {length}")
    expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)
    settle(page)


def now(page):
    return page.locator(".player .now")


def caption(page):
    return page.locator(".player .caption")


def figure(page, name):
    return page.locator(f"[data-figure={name}] .value")


def key(page, chart, label, role=None):
    """A value in a chart's key."""
    return page.locator(f'[data-chart={chart}] [data-key="{label}"] .cell.{role or chart}')


def plots(page, expression):
    return page.eval_on_selector_all(".js-plotly-plot", f"plots => plots.map(plot => {expression})")


def show_events(page):
    page.get_by_role("tab", name="Events").click()


def node_map(page):
    return page.locator(".player canvas").evaluate("canvas => canvas.toDataURL()")


def point(page, chart, share):
    """The place on the page that is a share of the way along a chart."""
    box = page.locator(f"[data-chart={chart}] .nsewdrag").bounding_box()
    return box["x"] + share * box["width"], box["y"] + box["height"] / 2


def play_to_the_end(page):
    page.get_by_label("Speed", exact=True).select_option("8")
    press(page, "Play")
    expect(caption(page)).to_contain_text("The run is over")


def begin_act(page, name, field):
    press(page, "Act…")
    dialog = page.get_by_role("dialog")
    click(dialog.get_by_text(name, exact=True))
    expect(dialog.get_by_text(field, exact=True)).to_be_visible()
    settle(page)
    return dialog


def enter(page, label, text):
    box = page.get_by_role("dialog").get_by_label(label, exact=True)
    box.fill(text)
    box.press("Tab")
    settle(page)


def apply_act(page):
    click(page.get_by_role("button", name="Apply", exact=True))
    expect(page.get_by_role("dialog")).to_have_count(0)
    settle(page)
