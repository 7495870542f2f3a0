import csv
import io
import re
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import expect

from tests.analysis.sweeps.support import GANGS, RANDOM_WAVES, WAVES
from tests.browser.conftest import PATIENCE_SECONDS, serve
from tests.browser.support import (
    click,
    download,
    enter,
    go_to,
    in_view,
    open_name,
    open_tab,
    payloads,
    press,
    reload,
    scenario_query,
    settle,
    workers,
)

IDLE_TIMEOUT = "Autoscaler: idle timeout"


def open_compare(page, app_url, scenario, view=""):
    page.goto(f"{app_url}/compare?{scenario_query(f'name: Mine{scenario}')}{view}")
    expect(open_name(page)).to_contain_text("Mine")
    settle(page)


def choose(page, label, option):
    box = page.get_by_role("combobox", name=re.compile(rf"(^|\W){label}\W*$"))
    in_view(box).click()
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
    settle(page, quiet_ms=600)  # The page polls every 400 ms until the worker has gone, and then draws itself again.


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
    enter(page, re.compile("^To$"), "20m")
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
    open_compare(page, app_url, GANGS, "&view=sweep")
    vary(page, "root.b: max (CPU)", "8, 12")
    vary(page, "Pool cpu: boot time", "30s, 10m")
    page.get_by_text("Recommend the best combination").click()
    expect(page.get_by_role("textbox", name="Limit")).to_have_value("5m")
    run(page, "4 combinations")
    recommended = "Recommended: lower the boot time of pool cpu from 1m to 30s."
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


def test_results_fill_in_and_are_kept_by_cancel_and_a_reload_and_going_on_shows_its_progress(page, app_url):
    open_compare(page, app_url, WAVES, "&view=sweep")
    vary(page, "Job wave: asks", "1, 2, 600000")
    run(page, "3 combinations")
    progress, points = page.locator(".st-key-sweep-progress"), page.locator(".sweep-plot").first.locator(".point")
    expect(progress).to_contain_text("9 of 12 runs")
    expect(points.first).to_be_visible()
    processes = workers()
    assert processes

    press(page, "Cancel")
    expect(progress).to_contain_text("Stopped: 9 of 12 runs")
    assert psutil.wait_procs(processes, timeout=PATIENCE_SECONDS)[1] == []
    expect(points.first).to_be_visible()

    click(page.get_by_role("button", name="Go on"))
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    page.reload()
    expect(progress).to_contain_text("Stopped: 9 of 12 runs")
    expect(page.get_by_role("textbox", name=label_of("Job wave: asks"))).to_have_value("1, 2, 600000")
    settle(page)
    page.get_by_role("button", name="Go on").dblclick(delay=80)
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    expect(progress).not_to_contain_text("Stopped")


def test_a_run_of_a_sweep_is_opened_with_no_mouse(page, app_url):
    open_compare(page, app_url, WAVES, "&view=sweep")
    vary(page, IDLE_TIMEOUT, "1m, 2m")
    run(page, "2 combinations")
    wait_for_the_end(page)
    in_view(page.get_by_role("combobox", name="Open a run")).press_sequentially("= 2m")
    expect(page.get_by_role("option")).to_have_count(1)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".st-key-this-page")).to_have_text("Simulate")
    go_to(page, "Cluster")
    expect(page.get_by_role("textbox", name="Idle timeout").first).to_have_value("2m")
    go_to(page, "Compare")
    open_tab(page, "Sweep and recommend")
    expect(page.get_by_role("combobox", name="Open a run")).to_have_value("")


def test_a_hurried_form_runs_what_was_typed_and_a_double_click_removes_one_thing(page, app_url):
    open_compare(page, app_url, WAVES.replace("{cpu: 4}", "{cpu: 4, memory: 8Gi}"), "&view=sweep")
    memory = "Pool cpu: resources of a node (memory)"
    for setting in ("Pool cpu: min nodes", "Pool cpu: max nodes", memory):
        choose(page, "What to vary", setting)
    page.get_by_role("button", name="Remove Pool cpu: min nodes").dblclick(delay=80)
    page.get_by_text("Recommend the best combination").click()
    limits = page.get_by_role("textbox", name="Limit")
    for count, limit in enumerate(("1h", "2h"), 1):
        expect(limits).to_have_count(count)
        settle(page)
        limits.last.fill(limit)
        page.get_by_role("button", name="Add a bound").dblclick(delay=80)
    expect(limits).to_have_count(3)
    settle(page)
    page.locator('[class*="st-key-sweep-remove-"] button:visible').first.dblclick(delay=80)
    expect(limits.first).to_have_value("2h")
    settle(page)
    expect(limits).to_have_count(2)

    limits.last.fill("3h")
    page.get_by_role("textbox", name=label_of("Pool cpu: max nodes")).fill("4")
    page.get_by_role("textbox", name=label_of(memory)).fill("16")
    press(page, "Run the sweep")
    expect(page.get_by_text("has no unit")).to_be_visible()
    expect(page.locator(".st-key-sweep-progress, .sweep-plot")).to_have_count(0)
    page.get_by_role("textbox", name=label_of(memory)).fill("16Gi")
    page.get_by_role("button", name="Run the sweep").dblclick(delay=80)
    wait_for_the_end(page)
    expect(page.locator(".st-key-sweep-advice-confirmed")).to_contain_text("under 2h and p95 wait under 3h")
    _, row = csv.DictReader(io.StringIO(download(page, "Combinations as CSV")))
    assert (row["pools[cpu].max"], row["pools[cpu].resources.memory"]) == ("4", "16Gi")


def test_a_finished_sweep_opens_the_run_that_it_shows_outlasts_the_server_and_reports_offline(page, browser, tmp_path):
    advice, limit = page.locator(".st-key-sweep-advice-confirmed"), page.get_by_role("textbox", name="Limit")
    with serve(tmp_path / "log") as url:
        open_compare(page, url, f"{RANDOM_WAVES}ignored: [Affinity was left out.]")
        open_tab(page, "Sweep and recommend")
        vary(page, IDLE_TIMEOUT, "10s, 20m")
        page.get_by_text("Recommend the best combination").click()
        enter(page, "Limit", "1h")
        run(page, "2 combinations")
        expect(advice).to_contain_text("confirmed on 5 seeds")
        wait_for_the_end(page)
        expect(page.locator(".st-key-sweep-outcome")).to_contain_text("Affinity was left out.")
        seed = re.search(r"Its run on seed (\d+)", advice.inner_text())[1]
        cost = advice.get_by_role("row").filter(has_text="Cost").get_by_role("cell").last.inner_text().strip()
        press(page, f"Open its run on seed {seed}")
        note = page.locator(".st-key-sweep-opened-run")
        expect(note).to_contain_text(f"seed {seed} is a typical one: cost is {cost}")
        reload(page)
        expect(note).to_contain_text(cost)
        go_to(page, "Compare")
        open_tab(page, "Sweep and recommend")
        expect(advice).to_contain_text(cost)
        settle(page)
        address = page.url
        page.goto("about:blank")
    with serve(tmp_path / "log", urlsplit(url).port):
        page.goto(address)
        expect(advice).to_contain_text(cost)
        expect(limit).to_have_value("1h")
        (file := tmp_path / "sweep.html").write_text(download(page, "Download report"), "utf-8")
    with browser.new_context(offline=True) as context:
        report, requests = context.new_page(), []
        report.on("request", lambda request: requests.append(request.url))
        report.goto(file.as_uri())
        expect(report.locator(".js-plotly-plot")).to_have_count(3)
        expect(report.locator(".advice")).to_contain_text(f"--set seed={seed}")
        expect(report.locator(".caveat")).to_contain_text(["Affinity was left out.", "not been backtested"])
    assert requests == [file.as_uri()]
