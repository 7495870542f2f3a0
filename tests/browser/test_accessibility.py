"""Each page under axe-core, in both themes, and a question and a lesson with no mouse."""

import pytest
from playwright.sync_api import expect

from engine import load_scenario, simulate
from tests.browser.accessibility import expect_accessible, violations
from tests.browser.simulate.support import figure, open_simulate
from tests.browser.support import click, go_to, open_tab, press, seek, settle, wait_for_fixes
from tests.browser.test_compare import open_four_runs
from tests.browser.test_files import QUEUES, drop
from tests.browser.test_sweep import IDLE_TIMEOUT, run, vary, wait_for_the_end
from tests.browser.test_why import STUCK


def test_the_simulate_page_is_accessible_with_an_answer_and_with_its_events(page, app_url):
    page.goto(app_url)
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    seek(page, 9 * 3600 + 1800)
    page.locator(".player .question").first.click()
    wait_for_fixes(page)
    expect_accessible(page)
    page.get_by_role("tab", name="Events").click()
    expect(page.locator(".entry.ahead").first).to_be_attached()
    expect_accessible(page)


def test_the_editors_and_the_files_page_are_accessible(page, app_url):
    page.goto(f"{app_url}/files")
    expect(page.locator(".st-key-dump-command .token").first).to_be_visible()
    expect_accessible(page)
    drop(page, {"queues.yaml": QUEUES})
    expect(page.locator(".st-key-import-report")).to_contain_text("Assumed")
    expect_accessible(page)
    click(page.locator(".st-key-simulate button"))
    expect(page.locator(".st-key-this-page")).to_have_text("Simulate")
    for name in ("Cluster", "Queues", "Workload"):
        go_to(page, name)
        expect_accessible(page)
    go_to(page, "Files")
    open_tab(page, "Export")
    expect(page.locator(".st-key-export-text .token").first).to_be_visible()
    expect_accessible(page)


def test_the_compare_page_and_its_tabs_are_accessible(page, app_url):
    open_four_runs(page, app_url)
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    expect_accessible(page)
    open_tab(page, "Sweep and recommend")
    vary(page, IDLE_TIMEOUT, "1m, 20m")
    run(page, "2 combinations")
    wait_for_the_end(page)
    expect_accessible(page)
    open_tab(page, "Backtest")
    expect_accessible(page)


def test_the_live_page_and_lessons_are_accessible(page, app_url):
    page.goto(f"{app_url}/live")
    expect(page.get_by_role("button", name="Play the example recording")).to_be_visible()
    expect_accessible(page)
    press(page, "Play the example recording")
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    seek(page, 120)
    expect_accessible(page)
    go_to(page, "Lessons")
    expect_accessible(page)
    click(page.locator(".st-key-start-basics button"))
    click(page.locator(".st-key-lesson-next button"))
    click(page.get_by_role("button", name="2 nodes"))
    expect(page.locator(".verdict.wrong")).to_be_visible()
    expect_accessible(page)


def test_a_report_and_its_player_are_accessible_and_faults_that_are_put_in_are_found(browser, tmp_path):
    simulate(load_scenario("gpu-preemption")).report(file := tmp_path / "report.html")
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        page = context.new_page()
        page.goto(file.as_uri())
        player = page.frame_locator("iframe")
        player.locator(".finding").first.click()
        answer = player.locator("[aria-busy=false] .answer:visible").first
        expect(answer).to_be_visible()
        for theme in ("light", "dark"):
            page.emulate_media(color_scheme=theme)
            assert [violations(frame) for frame in page.frames] == [[], []]

        player.get_by_label("Step forward").evaluate("button => button.ariaLabel = button.title = ''")
        answer.evaluate("answer => answer.style.color = '#444'")
        assert {each["rule"] for each in violations(page.frames[1])} == {"button-name", "color-contrast"}


def tab_to(target):
    """Fails if the keyboard is trapped on the way."""
    expect(target).to_be_visible()
    settle(target.page)
    for _ in range(80):
        target.page.keyboard.press("Tab")
        if target.evaluate("target => target === document.activeElement"):
            return
    pytest.fail(f"Tab does not reach {target}.")


def expect_outlined(target):
    expect(target).to_be_focused()
    expect(target).to_have_css("outline-style", "solid")


@pytest.mark.main_flow
def test_a_fix_is_found_and_applied_with_no_mouse_and_the_answer_is_announced(page, app_url):
    open_simulate(page, app_url, STUCK, "10m")
    seek(page, 300)
    panel = page.get_by_role("tabpanel", name="Why?")
    expect_outlined(page.get_by_role("slider", name="Time", exact=True))
    for name, announced in (("Why are 10 pods", "maximum of 2 nodes"), ("Apply", "has no pending pods")):
        if name == "Apply":
            wait_for_fixes(page)
        tab_to(button := panel.get_by_role("button", name=name))
        expect_outlined(button)
        page.keyboard.press("Enter")
        expect(panel.locator("[aria-busy=false] [aria-live=polite]")).to_contain_text(announced)
        expect_outlined(panel)
    tab_to(panel.get_by_role("button", name="Undo"))
    page.keyboard.press("Space")
    expect(figure(page, "pending")).to_have_text("10")


@pytest.mark.main_flow
def test_a_prediction_is_made_with_no_mouse_and_the_verdict_is_announced(page, app_url):
    page.goto(f"{app_url}/lessons?lesson=basics&stop=2")
    words = page.locator(".st-key-lesson-text[aria-live=polite]")
    tab_to(words.get_by_role("button", name="2 nodes"))
    page.keyboard.press("Enter")
    expect(words).to_contain_text("You said: 2 nodes")
    expect_outlined(words)
    settle(page)
    page.keyboard.press("Shift+Tab")
    expect(page.get_by_role("button", name="Next").first).to_be_focused()
    page.keyboard.press("Enter")
    expect(words).to_contain_text("Idle nodes are removed")
    expect_outlined(words)
