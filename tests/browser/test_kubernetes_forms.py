import pytest
from playwright.sync_api import expect

from engine.scenario.checks.validation import to_data
from engine.scenario.storing.link_tokens import pack
from tests.browser.simulate.support import apply_act, begin_act, enter, node_map
from tests.browser.support import at_rest, go_to, open_tab, settle
from tests.browser.test_hurried_editing import box, button, shown_scenario
from tests.scenario.kubernetes_cluster import CLUSTER


@pytest.fixture
def visit(page, app_url):
    def open_page(path):
        page.goto(f"{app_url}/{path}?scenario={pack(to_data(CLUSTER))}")
        expect(page.locator(".st-key-scenario-name")).to_contain_text(CLUSTER.name)
        settle(page)
        return page

    return open_page


def test_values_typed_without_enter_survive_adding_and_removing_rules(visit):
    page = visit("workload")
    box(page, "Max skew").fill("3")
    button(page, "Add a topology spread constraint").click()
    expect(page.get_by_role("textbox", name="Max skew")).to_have_count(2)
    settle(page)
    page.get_by_role("textbox", name="Max skew").last.fill("7")
    page.get_by_role("button", name="Remove").nth(1).dblclick()
    expect(page.get_by_role("textbox", name="Max skew")).to_have_count(1)
    at_rest(box(page, "Pod labels")).fill("app=front")
    open_tab(page, "Budgets and quotas")
    expect(page.get_by_test_id("stToast")).to_contain_text("budget web")
    box(page, "Max unavailable").fill("25%")
    button(page, "Add a quota").click()
    scenario = shown_scenario(page)
    web, budget = scenario.jobs[0], scenario.disruption_budgets[0]
    assert ([each.max_skew for each in web.topology_spread], web.labels) == ([7], {"app": "front"})
    assert (budget.min_available, budget.max_unavailable, len(scenario.resource_quotas)) == (None, "25%", 2)


def test_a_node_that_is_renamed_just_before_a_click_is_duplicated_under_its_new_name(visit):
    page = visit("cluster")
    open_tab(page, "Named nodes")
    box(page, "Name").fill("first")
    button(page, "Duplicate").dblclick()
    expect(box(page, "Name")).to_have_value("first-copy-1")
    scenario = shown_scenario(page)
    assert [node.name for node in scenario.pools[1].nodes] == ["first", "n2", "main-9", "first-copy-1"]
    assert scenario.jobs[0].running_on == {"first": 1}


def test_the_map_groups_by_zone_and_act_resizes_a_deployment(visit):
    page = visit("")
    expect(page.locator(".player .marks")).to_contain_text("cordoned")
    expect(page.locator("[data-figure=pending]")).to_contain_text("1 running")
    by_pool = node_map(page)
    page.get_by_label("Group the nodes").select_option("zone")
    assert node_map(page) != by_pool
    page.locator(".player canvas").hover(position={"x": 60, "y": 35})
    expect(page.locator(".player .tooltip")).to_contain_text("n1, ready, pool main, a")
    begin_act(page, "Resize a job", "Job")
    enter(page, "Pods", "9")
    apply_act(page)
    go_to(page, "Workload")
    assert shown_scenario(page).actions[-1].to == 9
