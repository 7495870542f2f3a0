import csv
import io
import re

import psutil
from playwright.sync_api import expect

from tests.analysis.sweeps.support import GANGS, WAVES
from tests.browser.support import (
    click,
    download,
    enter,
    go_to,
    open_name,
    open_tab,
    payloads,
    press,
    settle,
    upload,
    workers,
)

IDLE_TIMEOUT = "Autoscaler: idle timeout"


def open_compare(page, app_url, scenario, view=""):
    page.goto(f"{app_url}/compare{view}")
    settle(page)
    upload(page, {"mine.yaml": f"name: Mine{scenario}"})
    expect(open_name(page)).to_contain_text("Mine")
    settle(page)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=re.compile(rf"(^|\W){label}\W*$"))
    click(box)
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)
    page.keyboard.press("Escape")
    settle(page)


def label_of(setting):
    """An input's label has its punctuation escaped."""
    return re.compile(r"\W+".join(re.findall(r"\w+", setting)))


def vary(page, setting, values):
    choose(page, "What to vary", setting)
    enter(page, label_of(setting), values)


def run(page, size):
    expect(page.locator(".st-key-sweep-size")).to_contain_text(size)
    press(page, "Run the sweep")


def wait_for_the_end(page):
    expect(page.locator(".sweep-plot").first).to_be_visible()
    expect(page.locator(".st-key-sweep-progress")).to_have_count(0)
    settle(page)


def click_on(page, mark):
    """Plotly lays a sheet over its marks, and takes a click for the mark that the pointer has come to rest on."""
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(*middle, steps=3)
    expect(page.locator(".sweep-plot .hovertext")).to_contain_text("Not done")
    page.mouse.click(*middle)
    expect(page.locator(".st-key-this-page")).to_have_text("Simulate")
    settle(page)


def test_pin_a_baseline_change_the_idle_timeout_sweep_it_and_open_a_point(page, app_url):
    open_compare(page, app_url, WAVES)
    press(page, "Pin as baseline")
    choose(page, "Change a setting", IDLE_TIMEOUT)
    choose(page, "To", "20m")
    expect(page.locator('[data-run="B"] [data-figure="cost"] .change')).to_contain_class("worse")
    expect(page.locator('[data-run="B"] [data-figure="wait_mean"] .change')).to_contain_class("better")

    open_tab(page, "Sweep and recommend")
    vary(page, IDLE_TIMEOUT, "1m..3m:2m, 20m")
    run(page, "3 combinations")
    wait_for_the_end(page)
    current, *rows = csv.DictReader(io.StringIO(download(page, "Combinations as CSV")))
    assert float(rows[0]["cost"]) < float(rows[1]["cost"]) < float(rows[2]["cost"]) == float(current["cost"])

    click_on(page, page.locator(".sweep-plot").first.locator(".scatterlayer .point").nth(1))
    go_to(page, "Cluster")
    expect(page.get_by_role("textbox", name="Idle timeout").first).to_have_value("3m")

    go_to(page, "Compare")
    open_tab(page, "Sweep and recommend")
    expect(page.get_by_role("textbox", name=label_of(IDLE_TIMEOUT))).to_have_value("1m..3m:2m, 20m")
    expect(page.locator(".sweep-plot")).to_have_count(3)


def test_a_recommendation_is_saved_and_opened_elsewhere_and_a_cell_of_its_heat_map_opens(page, other_page, app_url):
    open_compare(page, app_url, GANGS, "?view=sweep")
    vary(page, "root.b: max (CPU)", "8, 12")
    vary(page, "Pool cpu: boot time", "1m, 10m")
    page.get_by_text("Recommend the best combination").click()
    expect(page.get_by_role("textbox", name="Limit")).to_have_value("5m")
    run(page, "4 combinations")
    recommended = "Recommended: root.b: max (CPU) = 12; Pool cpu: boot time = 1m."
    expect(page.locator(".st-key-sweep-advice-confirmed")).to_contain_text(recommended)
    wait_for_the_end(page)
    expect(page.locator(".st-key-sweep-remarks")).to_contain_text("2 combinations do less work")
    saved = download(page, "Save the results")

    other_page.goto(f"{app_url}/compare?view=sweep")
    press(other_page, "Open results")
    other_page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(payloads({"kept": saved}))
    expect(other_page.locator(".st-key-sweep-advice-confirmed")).to_contain_text(recommended)
    wait_for_the_end(other_page)
    click_on(other_page, other_page.locator(".heatmap-label", has_text="★").first)
    expect(open_name(other_page)).to_contain_text("Mine")


def test_results_fill_in_and_cancelling_keeps_them_and_leaves_no_process(page, app_url):
    open_compare(page, app_url, WAVES, "?view=sweep")
    vary(page, "Job wave: asks", "1, 2, 600000")
    run(page, "3 combinations")
    progress, points = page.locator(".st-key-sweep-progress"), page.locator(".sweep-plot").first.locator(".point")
    expect(progress).to_contain_text("9 of 12 runs")
    expect(points.first).to_be_visible()
    processes = workers()
    assert processes

    press(page, "Cancel")
    expect(progress).to_contain_text("Stopped: 9 of 12 runs")
    assert psutil.wait_procs(processes, timeout=10)[1] == []
    expect(points.first).to_be_visible()
    expect(page.get_by_role("button", name="Go on")).to_be_visible()


def test_a_run_of_a_sweep_is_opened_with_no_mouse(page, app_url):
    open_compare(page, app_url, WAVES, "?view=sweep")
    vary(page, IDLE_TIMEOUT, "1m, 2m")
    run(page, "2 combinations")
    wait_for_the_end(page)
    page.get_by_role("combobox", name="Open a run").press_sequentially("= 2m")
    expect(page.get_by_role("option")).to_have_count(1)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".st-key-this-page")).to_have_text("Simulate")
    go_to(page, "Cluster")
    expect(page.get_by_role("textbox", name="Idle timeout").first).to_have_value("2m")
    go_to(page, "Compare")
    open_tab(page, "Sweep and recommend")
    expect(page.get_by_role("combobox", name="Open a run")).to_have_value("")
