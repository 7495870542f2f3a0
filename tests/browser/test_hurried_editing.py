import time

import pytest
from playwright.sync_api import expect

from engine.scenario.checks.validation import to_data
from engine.scenario.storing.files import parse_scenario
from engine.scenario.storing.link_tokens import pack
from tests.browser.support import click, go_to, in_view, open_tab, reload, settle
from tests.browser.test_editors import choose

SCENARIO = parse_scenario("""
autoscaler: {kind: ray, idle_timeout: 1m}
sliders: [{path: autoscaler.idle_timeout, label: Timeout, values: [1m, 2m]}]
pools:
  - {name: p, machine_type: m5.xlarge, initial: 25, max: 30}
  - {name: q, resources: {cpu: 1}, max: 3}
jobs: [{name: a, queue: team-a}, {name: b}, {name: c}, {name: d}, {name: e}, {name: f}, {name: g}, {name: h},
       {name: i}, {name: j}, {name: k}]
""")


@pytest.fixture
def workload(page, app_url):
    page.goto(f"{app_url}/workload?scenario={pack(to_data(SCENARIO))}")
    expect(box(page, "Name")).to_have_value("a")
    settle(page)
    return page


def box(page, label):
    return page.get_by_role("textbox", name=label, exact=True).first


def button(page, name):
    return page.get_by_role("button", name=name).first


def shown_scenario(page):
    open_tab(page, "YAML")
    return parse_scenario(box(page, "Scenario as YAML").input_value())


def test_a_double_click_counts_once_however_soon_the_page_is_redrawn(workload):
    button(workload, "Remove").dblclick()
    expect(box(workload, "Name")).to_have_value("b")
    click(button(workload, "Remove"))
    expect(box(workload, "Name")).to_have_value("c")
    settle(workload)
    workload.mouse.down(click_count=2)  # The same spot, which now has the next job's button.
    workload.mouse.up(click_count=2)
    settle(workload)
    click(button(workload, "Remove"))
    expect(box(workload, "Name")).to_have_value("d")
    settle(workload)
    button(workload, "Remove").evaluate("(button) => { button.click(); setTimeout(() => button.click()); }")
    expect(box(workload, "Name")).to_have_value("e")
    settle(workload)
    button(workload, "Duplicate").dblclick()
    expect(box(workload, "Name")).to_have_value("e-1")
    assert [job.name for job in shown_scenario(workload).jobs] == [*"efghijk", "e-1"]


def burst(target, times, gap, counted=True):
    """Clicks on one spot, stamped `gap` seconds apart. A touch screen may leave them uncounted."""
    settle(target.page)
    target.page.keyboard.press("Shift")  # It ends the burst before.
    area, browser, start = target.bounding_box(), target.page.context.new_cdp_session(target.page), time.time()
    for number in range(times):
        click = {"x": area["x"] + 20, "y": area["y"] + 10, "button": "left", "timestamp": start + number * gap}
        for kind in ("mousePressed", "mouseReleased"):
            count = min(number + 1, 3) if counted else 1
            browser.send("Input.dispatchMouseEvent", click | {"type": kind, "clickCount": count})


def test_quick_clicks_that_are_meant_all_count_and_a_slow_double_tap_counts_once(workload):
    burst(button(workload, "Add a job"), 2, 0.3)
    expect(box(workload, "Name")).to_have_value("job-1")
    burst(button(workload, "Add a job"), 4, 0.15)
    expect(box(workload, "Name")).to_have_value("job-5")
    burst(button(workload, "Undo"), 5, 0.1)
    expect(button(workload, "Undo")).to_be_disabled()
    expect(box(workload, "Name")).to_have_value("k")
    burst(button(workload, "Remove"), 2, 0.3, counted=False)
    expect(box(workload, "Name")).to_have_value("j")
    assert [job.name for job in shown_scenario(workload).jobs] == [*"abcdefghij"]


def test_what_is_typed_into_a_list_without_enter_goes_in_before_the_click(workload):
    queue = in_view(workload.get_by_role("combobox", name="Queue"))
    duplicate = button(workload, "Duplicate").bounding_box()
    queue.click()
    queue.fill("team-b")
    expect(workload.get_by_role("option", name="Add: team-b")).to_be_visible()
    workload.mouse.click(duplicate["x"] + 20, duplicate["y"] + 10, delay=50)
    expect(box(workload, "Name")).to_have_value("a-1")
    jobs = shown_scenario(workload).jobs
    assert (jobs[0].queue, jobs[-1].queue) == ("team-b", "team-b")


def test_what_is_typed_without_enter_goes_in_before_the_click(workload):
    for count, copy in (("77", "a-1"), ("78", "a-1-1")):
        box(workload, "Tasks").fill(count)
        button(workload, "Duplicate").click()
        expect(box(workload, "Name")).to_have_value(copy)
        expect(box(workload, "Tasks")).to_have_value(count)
        settle(workload)
    box(workload, "Tasks").fill("5")
    button(workload, "Remove").click()
    expect(box(workload, "Name")).to_have_value("a-1")
    settle(workload)
    box(workload, "memory").fill("16")
    box(workload, "Arrives at").fill("90")
    expect(workload.get_by_role("alert").filter(has_text="no unit")).to_contain_text("16Gi")
    box(workload, "memory").fill("16384 MiB")
    box(workload, "Name").click()
    expect(box(workload, "Arrives at")).to_have_value("1m30s")
    expect(box(workload, "memory")).to_have_value("16Gi")
    jobs = shown_scenario(workload).jobs
    assert (jobs[0].count, jobs[-1].count, jobs[-1].resources["memory"], len(jobs)) == (77, 78, 16 * 2**30, 12)


def test_switching_back_after_a_reload_and_a_third_system_gives_the_same_scenario(workload):
    go_to(workload, "Cluster")
    choose(workload, "Version", "Ray 1.0")
    expect(workload.get_by_text("Set aside: q")).to_be_visible()
    choose(workload, "Autoscaler", "Ray on Vertex AI")
    reload(workload)
    expect(box(workload, "Nodes at the start")).to_have_value("25")
    choose(workload, "Autoscaler", "Karpenter")
    expect(workload.get_by_text("team-a is now root.team-a")).to_be_visible()
    choose(workload, "Autoscaler", "Ray's autoscaler")
    choose(workload, "Version", "v2")
    expect(workload.get_by_text("Pool q is back")).to_be_visible()
    assert shown_scenario(workload) == SCENARIO


def test_a_rename_without_enter_is_carried_along_and_named_when_the_pool_cannot_go(page, app_url):
    scenario = parse_scenario("""
        autoscaler: {kind: karpenter}
        pools: [{name: p}]
        jobs: [{name: j, label_selector: {karpenter.sh/nodepool: p}}]
    """)
    page.goto(f"{app_url}/cluster?scenario={pack(to_data(scenario))}")
    expect(box(page, "Name")).to_have_value("p")
    settle(page)
    box(page, "Name").fill("blue")
    button(page, "Remove").click()
    expect(page.get_by_text("blue is still used by the label selector of job j")).to_be_visible()
    assert shown_scenario(page).jobs[0].label_selector == {"karpenter.sh/nodepool": "blue"}
