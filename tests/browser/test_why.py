import re

import pytest
from playwright.sync_api import expect

from engine import load_scenario
from engine.notation.yaml_text import read_yaml
from engine.scenario.checks.validation import to_data
from engine.scenario.storing.link_tokens import pack
from tests.analysis.waves import WAVES
from tests.browser.support import go_to, seek, settle, wait_for_fixes

STUCK = {
    "duration": "10m",
    "pools": [{"name": "gpu", "resources": {"gpu": 4}, "max": 2, "boot_time": "1m", "price_per_hour": 12}],
    "autoscaler": {"kind": "cluster-autoscaler"},
    "jobs": [{"name": "train", "count": 18, "resources": {"gpu": 1}}],
}

_PENDING_THREE_WAYS = """() => [
    ["[data-figure=pending] .value", /^(\\d+)$/],
    ["[data-chart=pending] .key:not([hidden]) .cell", /^(\\d+)$/],
    [".why-panel option", /(\\d+) pending/],
].map(([selector, number]) =>
    [...document.querySelectorAll(selector)]
        .reduce((sum, each) => sum + Number(each.textContent.match(number)?.[1] ?? 0), 0))"""


@pytest.fixture
def open_at(page, app_url):
    def visit(scenario, seconds=0):
        page.goto(f"{app_url}/?at={seconds * 1000}&scenario={pack(scenario)}")
        expect(page.locator(".js-plotly-plot")).to_have_count(4)
        settle(page)
        return page.locator(".why-panel")

    return visit


def pending(page):
    return page.locator("[data-figure=pending] .value")


@pytest.mark.main_flow
def test_a_stuck_job_is_explained_and_its_fix_is_applied_and_undone(page, open_at):
    panel = open_at(STUCK | {"ignored": ["The <b>affinity</b> of train."]}, 300)
    expect(pending(page)).to_have_text("10")
    panel.get_by_role("button", name="Why are 10 pods of train pending?").click()
    expect(panel.locator("[data-code=pool_max]")).to_contain_text("maximum of 2 nodes")
    wait_for_fixes(page)
    fix = panel.locator(".fix", has_text="Raise the maximum size of pool gpu from 2 to 5")
    expect(fix).to_contain_text("start by 1m instead of never, for $6.00 more")
    expect(panel.locator(".caveats")).to_contain_text("The <b>affinity</b> of train.")
    for part in (
        fix,
        panel.locator(".caveats"),
        page.locator(".player .controls"),
        *page.locator(".player .chart").all(),
    ):
        expect(part).to_be_in_viewport(ratio=1)

    fix.get_by_role("button", name="Apply").dblclick()
    expect(pending(page)).to_have_text("0")
    expect(page.locator("[data-figure=nodes] .value")).to_have_text("5")
    expect(panel.locator(".standing")).to_contain_text("At 5m, job train has no pending pods")
    expect(panel.locator(".applied")).to_contain_text("Raise the maximum size of pool gpu from 2 to 5")

    # The second click of a slow double click lands on whatever the redraw has put there.
    panel.get_by_role("button", name="Undo").dispatch_event("click", {"detail": 2})
    settle(page)
    expect(pending(page)).to_have_text("0")
    panel.get_by_role("button", name="Undo").dblclick()
    expect(pending(page)).to_have_text("10")
    expect(panel.locator(".applied")).to_be_hidden()
    expect(fix).to_be_visible()

    # A click from the draw of another run does nothing, though this run has a fix of the same flags.
    page.evaluate("""() => window.scalescopeRelay.setTriggerValue("apply", "0 --set 'pools[gpu].max=5'")""")
    settle(page)
    expect(pending(page)).to_have_text("10")


def test_the_answer_follows_the_playhead_and_outlives_a_visit_to_another_page(page, open_at):
    panel = open_at(STUCK, 30)
    menu = panel.get_by_label("Ask why about")
    menu.focus()
    menu.select_option(label="Job train (18 pending)")
    expect(panel.locator("[data-code=node_booting]")).to_contain_text("8 pods")
    seek(page, 120)
    expect(panel.locator(".standing")).to_contain_text("At 2m, job train has 10 pending pods")
    expect(menu.locator("option:checked")).to_have_text("Job train (10 pending)")
    expect(panel.locator("[data-code=node_booting]")).to_have_count(0)
    go_to(page, "Cluster")
    go_to(page, "Simulate")
    expect(panel.locator(".fix")).to_be_visible()
    seek(page, 180)
    expect(panel.locator(".standing")).to_contain_text("At 3m,")


def test_a_click_on_a_node_a_key_or_an_event_asks_about_it(page, open_at):
    panel = open_at(read_yaml(WAVES), 100)
    page.locator(".player canvas").click(position={"x": 15, "y": 35})
    expect(panel.locator(".standing")).to_contain_text("gpu-1 is ready")
    expect(panel.locator(".fixes")).to_contain_text("that were tried")
    page.locator('[data-chart=pending] [data-key="root.a"]').click()
    expect(panel.locator(".standing")).to_contain_text("root.a has 100 pending pods")
    panel.get_by_role("button", name="owner", exact=True).first.click()
    expect(panel.locator(".standing")).to_contain_text("owner has 100 pending pods")
    page.get_by_role("button", name="Next preemption").click()
    page.get_by_role("tab", name="Events").click()
    page.get_by_role("button", name="Why this?").click()
    expect(panel.locator("[data-code=this_victim]")).to_contain_text("filler")


def test_findings_are_listed_unasked_and_lead_to_their_moment_and_the_upgrade(page, open_at):
    panel = open_at(to_data(load_scenario("yunikorn-2950")))
    finding = panel.locator(".finding[data-code=phantom_usage]")
    moment = finding.locator(".time").inner_text()
    finding.click()
    expect(page.locator(".player .now")).to_have_text(moment)
    expect(panel.locator(".fix").first).to_contain_text("Upgrade YuniKorn")


def test_the_pending_chart_is_split_by_reason_in_this_run_and_the_next(page, open_at):
    panel = open_at(STUCK, 30)
    page.get_by_label("Split what is pending").select_option(label="by reason")
    keys = page.locator("[data-chart=pending] .key")
    expect(keys.filter(has_text="booting")).to_have_text(re.compile(r"\D8$"))
    expect(keys.filter(has_text="max")).to_have_text(re.compile(r"\D10$"))
    panel.get_by_role("button", name="Why are 18 pods of train pending?").click()
    wait_for_fixes(page)
    panel.get_by_role("button", name="Apply: Raise the maximum size").click()
    expect(keys.filter(has_text="booting")).to_have_text(re.compile(r"\D18$"))


def test_the_key_by_reason_and_the_pickers_counts_add_up_to_the_pending_figure_at_every_step(page, open_at):
    panel = open_at(to_data(load_scenario("three-teams")), 26 * 60)
    panel.get_by_label("Ask why about").focus()
    page.get_by_label("Split what is pending").select_option(label="by reason")
    expect(page.locator("[data-chart=pending] .key").first).not_to_contain_text("root")
    seen = set()
    for key in ["Shift+ArrowLeft"] * 15 + ["ArrowRight"] * 15:
        figure, by_reason, by_job = page.evaluate(_PENDING_THREE_WAYS)
        assert figure == by_reason == by_job
        seen.add(figure)
        page.locator("body").press(key)
    assert len(seen) > 3


def test_a_narrow_window_has_a_button_that_leads_to_the_panel(page, open_at):
    page.set_viewport_size({"width": 1024, "height": 768})
    panel = open_at(STUCK, 300)
    page.locator(".player .controls").get_by_role("button", name="Why?").click()
    expect(panel.get_by_role("button", name="Why are 10 pods of train pending?")).to_be_in_viewport(ratio=1)
