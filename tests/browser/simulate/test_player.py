"""Moving through a run, and reading it."""

import re
import time

import pytest
from playwright.sync_api import expect

from engine import load_scenario, simulate
from engine.notation.durations import format_clock
from tests.browser.simulate.support import (
    apply_act,
    begin_act,
    caption,
    figure,
    key,
    node_map,
    now,
    open_preset,
    plots,
    point,
    press,
    show_events,
)
from tests.browser.support import go_to, seek


def test_the_headline_agrees_with_the_engine_going_forward_and_back(home):
    for seconds in (17 * 3600, 4 * 3600 + 300, 9 * 3600 + 60):
        run = simulate(load_scenario("three-teams", {"duration": seconds}))
        snapshot, summary = run.snapshot(), run.summary()
        seek(home, seconds)
        expect(now(home)).to_have_text(format_clock(seconds))
        expect(figure(home, "nodes")).to_have_text(str(sum(pool["ready"] for pool in snapshot["pools"].values())))
        expect(figure(home, "use")).to_have_text(str(snapshot["queues"]["root"]["allocated"]["gpu"]))
        expect(figure(home, "pending")).to_have_text(str(summary["pending"]))
        expect(figure(home, "wait")).to_have_text(format_clock(summary["wait_mean"]))
        assert float(re.sub("[$,]", "", figure(home, "cost").inner_text())) == pytest.approx(summary["cost"], abs=0.5)
    home.get_by_label("Resource").select_option("cpu")
    expect(figure(home, "use")).to_have_text(f"{snapshot['queues']['root']['allocated']['cpu']:,}")
    expect(home.locator("[data-chart=use] .ytitle")).to_have_text("cores")


def test_a_step_of_one_decision_changes_the_figures_map_and_feed_within_an_instant(preemption):
    page = preemption
    show_events(page)
    page.get_by_label("Step size").select_option(label="1 decision")
    press(page, "Step forward")
    expect(figure(page, "pending")).to_have_text("600")
    press(page, "Step forward")
    one_placed = node_map(page)
    press(page, "Step forward")
    expect(now(page)).to_have_text("0s")
    expect(figure(page, "use")).to_have_text("2")
    expect(figure(page, "pending")).to_have_text("598")
    expect(page.locator(".entry.latest")).to_contain_text("(2 of 300 so far)")
    assert node_map(page) != one_placed
    press(page, "Step back")
    expect(figure(page, "use")).to_have_text("1")
    assert node_map(page) == one_placed


def test_jumps_go_to_the_next_event_of_their_kind(preemption):
    page = preemption
    expect(page.get_by_role("button", name="Next scaling event")).to_be_disabled()
    for moment in ("1m30s", "2m00s", "2m30s", "3m00s"):
        press(page, "Next preemption")
        expect(now(page)).to_have_text(moment)
    expect(caption(page)).to_contain_text("10 pods of job filler (root.b) were preempted for job owner (root.a)")
    expect(page.get_by_role("button", name="Next preemption")).to_be_disabled()
    open_preset(page, "A Ray burst")
    press(page, "Next scaling event")
    expect(caption(page)).to_contain_text(re.compile("worker.* launched"))
    expect(page.locator("[data-chart=preemptions]")).to_contain_text("never preempts")


def test_space_and_the_arrows_work_except_while_typing(preemption):
    page = preemption
    page.get_by_label("Step size").select_option(label="30s")
    press(page, "Step forward")
    for pressed, moment in (("ArrowRight", "1m00s"), ("Shift+ArrowRight", "1m30s"), ("ArrowLeft", "1m00s")):
        page.keyboard.press(pressed)
        expect(now(page)).to_have_text(moment)
    page.keyboard.press("Space")
    expect(now(page)).not_to_have_text("1m00s")
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    paused = now(page).inner_text()
    show_events(page)
    page.get_by_label("Filter events").click()
    for pressed in ("a", "Space", "ArrowLeft", "b"):
        page.keyboard.press(pressed)
    expect(page.get_by_label("Filter events")).to_have_value("ab ")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    expect(now(page)).to_have_text(paused)


def test_the_feed_is_filtered_and_a_click_goes_to_an_entry(preemption):
    page, entries = preemption, preemption.locator(".player .entry")
    show_events(page)
    page.get_by_label("Kind of event").select_option("arrival")
    expect(entries).to_have_count(2)
    page.get_by_label("Filter events").fill("ROOT.A")
    expect(entries).to_have_text(["1m00sJob owner submitted 100 pods to root.a."])
    entries.click()
    expect(now(page)).to_have_text("1m00s")
    expect(key(page, "pending", "root.a")).to_have_text("100")


def test_hovering_reads_a_chart_and_a_node_and_a_click_seeks(preemption):
    page, tooltip = preemption, preemption.locator(".player .tooltip")
    page.mouse.move(*point(page, "use", 0.552))
    expect(tooltip).to_contain_text(re.compile(r"^2m4\ds.*root\.a60 GPUs, guarantee 100, max 300"))
    page.mouse.click(*point(page, "preemptions", 0.503))
    expect(now(page)).to_have_text("2m30s")
    page.locator(".player canvas").hover(position={"x": 15, "y": 35})
    expect(tooltip).to_have_text(
        "gpu-1, ready, $32.00 an hourroot.a2 pods, 2 GPUsroot.b8 pods, 8 GPUs, 1 being preempted"
    )


def test_the_zoom_and_the_charts_survive_play_a_slider_and_an_act(preemption):
    page = preemption
    page.mouse.move(*point(page, "use", 0.25))
    page.mouse.down()
    page.mouse.move(*point(page, "use", 0.55), steps=5)
    page.mouse.up()
    expect(page.get_by_role("button", name="Show the whole run")).to_be_visible()
    expect(page.locator(".player .tick", has_text="1m30s")).to_be_visible()
    expect(now(page)).to_have_text("0s")
    zoomed = plots(page, "plot.layout.xaxis.range")
    assert zoomed == [pytest.approx([75, 165], abs=1)] * 4
    plots(page, "plot.querySelector('.main-svg').dataset.seen = 'yes'")

    press(page, "Play")
    page.get_by_test_id("stSlider").first.get_by_role("slider").press("ArrowLeft")
    expect(key(page, "use", "root.a", "guaranteed")).to_have_text("75")
    press(page, "Pause")
    begin_act(page, "Fail a node", "Node")
    apply_act(page)
    expect(figure(page, "nodes")).to_have_text("29")
    length = zoomed[0][1] - zoomed[0][0]
    assert plots(page, "plot.layout.xaxis.range[1] - plot.layout.xaxis.range[0]") == [pytest.approx(length)] * 4
    assert plots(page, "plot.querySelector('.main-svg').dataset.seen") == ["yes"] * 4

    paused = now(page).inner_text()
    page.clock.pause_at(time.time() + 60)  # Plotly tells a double click by the clock.
    page.mouse.dblclick(*point(page, "use", 0.9), delay=30)
    expect(page.get_by_role("button", name="Show the whole run")).to_be_hidden()
    assert plots(page, "plot.layout.xaxis.range") == [[0, 300]] * 4
    page.clock.run_for(1000)  # A single click would have moved the playhead by now.
    expect(now(page)).to_have_text(paused)


def test_the_playhead_survives_another_page_and_rewinds_for_another_scenario(home):
    show_events(home)
    seek(home, 3900)
    expect(home).to_have_url(re.compile(r"at=3900000\b"))
    go_to(home, "Cluster")
    expect(home.locator(".player")).to_have_count(0)
    go_to(home, "Simulate")
    expect(now(home)).to_have_text("1h05m")
    expect(home.locator(".entry.latest")).to_be_in_viewport()
    open_preset(home, "GPU preemption")


def test_the_charts_are_zoomed_and_the_feed_is_walked_with_no_mouse(preemption):
    page = preemption
    seek(page, 200)
    page.get_by_role("button", name="Zoom in").press("Enter")
    expect(page.get_by_role("button", name="Show the whole run")).to_be_visible()
    assert plots(page, "plot.layout.xaxis.range") == [[125, 275]] * 4
    press(page, "Reset")
    show_events(page)
    page.get_by_label("Kind of event").select_option("arrival")
    page.get_by_label("Filter events").focus()
    for pressed in ("Tab", "ArrowDown", "Enter"):
        page.keyboard.press(pressed)
    expect(now(page)).to_have_text("1m00s")
