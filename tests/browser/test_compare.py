import csv
import io
import re

import pytest
from playwright.sync_api import expect

from engine import parse_scenario, simulate
from engine.analysis.comparing import Result
from engine.analysis.comparing.links import Pin, pins_data
from engine.scenario.checks.validation import to_data
from engine.scenario.editing.paths import with_settings
from engine.scenario.storing.link_tokens import pack
from tests.browser.support import click, enter, fill, go_to, in_view, reload, settle
from tests.charts.test_comparison import report

WAVES = parse_scenario("""
    name: Waves
    duration: 1h
    autoscaler: {kind: ray, idle_timeout: 10m}
    pools: [{name: n, resources: {cpu: 1}, max: 4, boot_time: 2m, price_per_hour: 6}]
    jobs: [{name: a, count: 4, runtime: 1m, repeat: {every: 10m, times: 4}}]
""")
HOSTILE = "=<img src=x onerror=alert(1)></script>%{x}"


def button(page, name):
    return page.get_by_role("button", name=name).filter(visible=True)


def choose(page, label, value):
    box = page.get_by_role("combobox", name=label, exact=True)
    in_view(box).click()
    fill(box, value)
    page.get_by_role("option").filter(has_text=value).first.click()
    settle(page)


def on_card(page, run, name):
    return button(page.locator(f".st-key-run-{run}"), name)


def change(page, run, figure):
    return page.locator(f'[data-run="{run}"] [data-figure="{figure}"] .change')


@pytest.fixture
def compared(page, app_url):
    """A baseline pinned on the Simulate page, against a shorter idle timeout."""
    page.goto(f"{app_url}/?at=0.0&scenario={pack(to_data(WAVES))}")
    click(button(page, "Pin as baseline"))
    click(button(page, "Pinned"))
    expect(page.get_by_text("Now change something")).to_be_visible()
    choose(page, "Change a setting", "Autoscaler: idle timeout")
    expect(page.get_by_role("textbox", name="To", exact=True)).to_have_value("10m")
    click(button(page, "Pick"))
    page.get_by_role("menuitem", name="2m", exact=True).click()
    expect(page.locator('[data-run="B"]')).to_contain_text("idle timeout 10m \u2192 2m")
    return page


@pytest.mark.main_flow
def test_a_shorter_idle_timeout_moves_cost_and_wait_and_the_comparison_survives_a_link_and_a_reload(
    compared, other_page
):
    page = compared
    expect(change(page, "B", "cost")).to_have_class("change better")
    expect(change(page, "B", "wait_mean")).to_have_class("change worse")
    expect(page.locator(".table-differences tbody tr")).to_have_count(1)
    expect(page.locator(".js-plotly-plot .scatterlayer .trace")).to_have_count(2 * 4)
    saving = change(page, "B", "cost").inner_text()

    click(button(page, "Share comparison"))
    link = page.locator(".st-key-link-comparison code").inner_text()
    click(button(page, "Copy link"))
    expect(button(page, "Copied")).to_be_visible()
    other_page.goto(link)
    expect(change(other_page, "B", "cost")).to_have_text(saving)
    expect(other_page).to_have_url(re.compile("scenario="))
    reload(other_page)
    expect(change(other_page, "B", "cost")).to_have_text(saving)

    page.goto(link[:-20])
    expect(page.get_by_text("The link was cut off")).to_be_visible()


def test_a_bad_value_is_refused_runs_can_be_rearranged_and_a_finding_leads_to_its_moment(compared):
    page = compared
    enter(page, re.compile("^To$"), "soon")
    expect(page.get_by_text("is not a duration")).to_be_visible()
    click(page.locator(".st-key-pin-another button:visible"))
    click(on_card(page, "B", "More"))
    click(button(page, "Make it the baseline"))
    expect(change(page, "B", "cost")).to_have_class("change worse")
    with page.expect_download() as report:
        click(button(page, "Download report"))
    assert "Waves: 2 runs compared" in report.value.path().read_text("utf-8")
    finding = page.locator(".st-key-finding-1-0 button:visible")
    (idle,) = Result.of(simulate(WAVES)).findings
    expect(finding).to_contain_text(f"See it at {idle.moment}")
    click(finding)
    expect(page).to_have_url(re.compile(rf"/\?at={idle.time}\b"))


def test_playing_a_run_that_took_the_baselines_seed_adds_no_copy_of_it(compared):
    page = compared
    choose(page, "Change a setting", "seed")
    enter(page, re.compile("^To$"), "5")
    click(on_card(page, "B", "Play"))
    expect(page.locator(".st-key-this-page")).to_have_text("Simulate")
    go_to(page, "Compare")
    expect(page.locator('[data-run="B"]')).to_be_visible()
    expect(page.locator('[data-run="C"]')).to_have_count(0)


def open_four_runs(page, app_url):
    """Three pins and the open scenario, with idle timeouts of 1m to 4m."""
    *pinned, opened = [with_settings(WAVES, {"autoscaler.idle_timeout": f"{minutes}m"}) for minutes in (1, 2, 3, 4)]
    pins = [Pin(scenario, name) for scenario, name in zip(pinned, ("one", "two", "three"), strict=True)]
    page.goto(f"{app_url}/compare?runs={pack(pins_data(pins, opened))}")
    expect_runs(page, "one", "two", "three", "4m")


def expect_runs(page, *names):
    expect(page.locator(".run-card .run-name strong")).to_have_text([re.compile(f"{name}$") for name in names])
    expect(page.get_by_test_id("stException")).to_have_count(0)


def type_name(page, run, name):
    click(on_card(page, run, "More"))
    settle(page)
    page.get_by_role("textbox", name="Name").fill(name)


def test_a_name_typed_without_enter_stays_with_its_run_whatever_is_clicked_next(page, app_url):
    open_four_runs(page, app_url)
    type_name(page, "C", "third")
    button(page, "Make it the baseline").dblclick(delay=60)
    expect_runs(page, "third", "one", "two", "4m")
    type_name(page, "B", "first")
    page.locator('[data-run="D"] .run-systems').click()
    expect_runs(page, "third", "first", "two", "4m")
    type_name(page, "C", "second")
    page.keyboard.press("Escape")
    expect_runs(page, "third", "first", "second", "4m")
    type_name(page, "B", "gone")
    button(page, "Unpin").dblclick(delay=60)
    expect_runs(page, "third", "second", "4m")
    click(on_card(page, "B", "More"))
    expect(page.get_by_role("textbox", name="Name")).to_have_value("second")
    reload(page)
    expect_runs(page, "third", "second", "4m")


def test_playing_one_of_four_runs_drops_none_and_typed_settings_are_read_with_care(page, app_url):
    open_four_runs(page, app_url)
    click(on_card(page, "B", "Play"))
    expect(page.locator(".st-key-this-page")).to_have_text("Simulate")
    go_to(page, "Compare")
    expect_runs(page, "one", "two", "three", "4m")
    expect(page.locator(".st-key-run-B")).to_contain_text("open now")

    choose(page, "Change a setting", "pools[n].resources.memory")
    enter(page, re.compile("^To$"), "16")
    expect(page.get_by_text("has no unit")).to_be_visible()
    enter(page, re.compile("^To$"), "16Gi")
    expect(page.get_by_text("The open scenario is not shown")).to_be_visible()
    click(on_card(page, "D", "More"))
    click(button(page, "Unpin"))
    expect(page.locator('[data-run="D"]')).to_contain_text("16Gi")

    settle(page)
    page.get_by_role("textbox", name="To", exact=True).fill("32Gi")
    on_card(page, "D", "Pin").click(delay=60)
    expect(page.locator(".st-key-run-D")).to_contain_text("Pinned")
    expect(page.locator('[data-run="D"]')).to_contain_text("32Gi")


@pytest.mark.parametrize("runs", [1, 2])
def test_a_report_draws_offline_gives_its_tables_as_csv_and_keeps_names_as_text(browser, tmp_path, runs):
    named = with_settings(WAVES, {"name": HOSTILE, "jobs[a].queue": HOSTILE, "pools[n].name": HOSTILE})
    scenarios = [named, with_settings(named, {"pools[0].max": 1})][:runs]
    file = tmp_path / "report.html"
    file.write_text(report(*scenarios), "utf-8")
    with browser.new_context(offline=True) as context:
        page, requests, errors = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", errors.append)
        page.goto(file.as_uri())
        for folded in page.locator("summary:not(.players *)").all():
            folded.click()
        expect(page.locator(".splits .js-plotly-plot")).to_have_count(3)
        expect(page.locator(".js-plotly-plot")).to_have_count(3 + (4 if runs == 1 else 1 + 2 * 4))
        expect(page.locator("h1")).to_contain_text(HOSTILE)
        expect(page.locator(".legendtext").filter(has_text=f"{HOSTILE}, ready")).to_have_count(runs)
        assert (page.locator("img").count(), errors) == (0, [])
        assert [url for url in requests if not url.startswith("blob:")] == [file.as_uri()]
        with page.expect_download() as download:
            page.locator('a[download="queue-waits.csv"]').click()
        rows = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert (rows[0]["queue"], float(rows[0]["wait_max"])) == (f"'{HOSTILE}", simulate(named).summary()["wait_max"])
