import json
import re

import pytest
from playwright.sync_api import expect

from engine import load_scenario, simulate
from engine.scenario.durations import format_clock
from tests.analysis.waves import WAVES
from tests.browser.support import settle

CHARTS = ("nodes", "use", "pending", "preemptions")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_preset(page, name):
    clock = page.locator(".player .clock")
    before = clock.inner_text().partition(" of ")[2]
    page.get_by_role("button", name="Presets").click()
    page.get_by_role("button", name=name).click()
    expect(clock).to_have_text(re.compile(f"^0s of (?!{before}$)"))
    expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)
    settle(page)


def upload(page, scenario, length):
    page.get_by_role("button", name="Upload").click()
    text = scenario if isinstance(scenario, str) else json.dumps(scenario)
    file = {"name": "scenario.yaml", "mimeType": "text/plain", "buffer": text.encode()}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.locator(".player .clock")).to_have_text(f"0s of {length}")
    expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)
    settle(page)


def seek(page, seconds):
    page.get_by_role("slider", name="Time", exact=True).fill(str(seconds * 1000))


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
    dialog.get_by_text(name, exact=True).click()
    expect(dialog.get_by_text(field, exact=True)).to_be_visible()
    settle(page)
    return dialog


def enter(page, label, text):
    box = page.get_by_role("dialog").get_by_label(label, exact=True)
    box.fill(text)
    box.press("Tab")


def apply_act(page):
    press(page, "Apply")
    expect(page.get_by_role("dialog")).to_have_count(0)
    settle(page)


@pytest.fixture
def home(page, app_url):
    page.goto(app_url)
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    settle(page)
    return page


@pytest.fixture
def preemption(home):
    upload(home, WAVES, "5m")
    return home


def test_root_a_reaches_its_guarantee_of_100_gpus_and_then_of_50(home):
    page = home
    open_preset(page, "GPU preemption")
    expect(key(page, "use", "root.a")).to_have_text("0")
    play_to_the_end(page)
    expect(key(page, "use", "root.a")).to_have_text("100")
    expect(key(page, "preemptions", "from root.b for root.a", "victims")).to_have_text("100")

    page.get_by_role("link", name="Queues").click()
    guarantee = page.get_by_role("textbox", name="Guarantee of root.a (gpu)")
    guarantee.fill("50")
    guarantee.press("Enter")
    expect(page.locator(".queue-tree")).to_contain_text("Guaranteed 50 gpu")
    page.get_by_role("link", name="Simulate").click()
    expect(key(page, "use", "root.a", "guaranteed")).to_have_text("50")
    press(page, "Reset")
    expect(key(page, "use", "root.a")).to_have_text("0")
    play_to_the_end(page)
    expect(key(page, "use", "root.a")).to_have_text("50")
    assert plots(page, "plot.data.find(trace => trace.name === 'root.a')?.y.at(-1)")[1] == 50


def test_it_opens_with_the_question_and_four_drawn_charts_that_fit_the_window(home):
    expect(home.get_by_role("heading", name=load_scenario("three-teams").question)).to_be_visible()
    expect(home.get_by_test_id("stSlider")).to_have_count(2)
    for name in CHARTS:
        chart = home.locator(f"[data-chart={name}]")
        expect(chart.locator(".scatterlayer .trace").first).to_be_attached()
        expect(chart.locator(".about")).to_be_visible()
        expect(chart).to_be_in_viewport(ratio=1)
        assert chart.bounding_box()["height"] > 100
    for part in (".controls", ".ticks", ".headline", ".map", ".why-panel"):
        expect(home.locator(f".player {part}")).to_be_in_viewport(ratio=1)
    assert home.get_by_test_id("stMain").evaluate("main => main.scrollHeight - main.clientHeight") == 0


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
    for time in ("1m30s", "2m00s", "2m30s", "3m00s"):
        press(page, "Next preemption")
        expect(now(page)).to_have_text(time)
    expect(caption(page)).to_contain_text("Preempted 10 asks of filler (root.b) for owner (root.a)")
    expect(page.get_by_role("button", name="Next preemption")).to_be_disabled()
    open_preset(page, "A Ray burst")
    press(page, "Next scaling event")
    expect(caption(page)).to_contain_text(re.compile("Added .*worker"))
    expect(page.locator("[data-chart=preemptions]")).to_contain_text("never preempts")


def test_space_and_the_arrows_work_except_while_typing(preemption):
    page = preemption
    page.get_by_label("Step size").select_option(label="30s")
    press(page, "Step forward")
    for pressed, time in (("ArrowRight", "1m00s"), ("Shift+ArrowRight", "1m30s"), ("ArrowLeft", "1m00s")):
        page.keyboard.press(pressed)
        expect(now(page)).to_have_text(time)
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
    expect(entries).to_have_text(["1m00sowner submitted 100 asks to root.a"])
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
    expect(tooltip).to_have_text("gpu-1, ready, $32.00 an hourroot.a2 asks, 2 GPUsroot.b8 asks, 8 GPUs, 1 victim")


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
    assert plots(page, "plot.layout.xaxis.range") == zoomed
    assert plots(page, "plot.querySelector('.main-svg').dataset.seen") == ["yes"] * 4

    paused = now(page).inner_text()
    page.mouse.dblclick(*point(page, "use", 0.9), delay=30)
    expect(page.get_by_role("button", name="Show the whole run")).to_be_hidden()
    assert plots(page, "plot.layout.xaxis.range") == [[0, 300]] * 4
    page.wait_for_timeout(500)
    expect(now(page)).to_have_text(paused)


def test_the_playhead_survives_another_page_and_rewinds_for_another_scenario(home):
    show_events(home)
    seek(home, 3900)
    home.get_by_role("link", name="Cluster").click()
    expect(home.locator(".player")).to_have_count(0)
    home.get_by_role("link", name="Simulate").click()
    expect(now(home)).to_have_text("1h05m")
    expect(home.locator(".entry.latest")).to_be_in_viewport()
    open_preset(home, "GPU preemption")


def test_a_submitted_job_shows_at_once_and_can_be_undone(preemption):
    page = preemption
    seek(page, 45)
    begin_act(page, "Submit a job", "Runtime")
    enter(page, "Runtime", "soon")
    press(page, "Apply")
    expect(page.get_by_role("dialog")).to_contain_text("is not a duration")
    enter(page, "Runtime", "20s")
    apply_act(page)
    expect(key(page, "pending", "root.a")).to_have_text("10")
    expect(now(page)).to_have_text("45s")
    expect(caption(page)).to_contain_text("extra-1 submitted 10 asks to root.a")
    page.get_by_role("button", name="Undo").click()
    expect(key(page, "pending", "root.a")).to_have_text("0")
    expect(now(page)).to_have_text("45s")


def test_a_job_is_cancelled_and_the_past_stays(preemption):
    page = preemption
    seek(page, 100)
    begin_act(page, "Cancel a job", "Job")
    apply_act(page)
    expect(caption(page)).to_contain_text("Cancelled filler")
    expect(key(page, "use", "root.a")).to_have_text("100")
    expect(key(page, "use", "root.b")).to_have_text("0")
    seek(page, 100)
    expect(key(page, "use", "root.b")).to_have_text("300")


def test_a_pool_is_resized_at_the_very_end_and_the_run_goes_on(preemption):
    page = preemption
    seek(page, 300)
    expect(begin_act(page, "Resize a pool", "Pool")).to_contain_text("extended to 7m")
    enter(page, "Nodes", "34")
    apply_act(page)
    expect(page.locator(".player .clock")).to_have_text("5m00s of 7m")
    expect(key(page, "nodes", "gpu", "booting")).to_have_text("4")
    play_to_the_end(page)
    expect(figure(page, "use")).to_have_text("340")


def test_a_queues_limits_change_from_the_playhead_on(preemption):
    page = preemption
    seek(page, 30)
    begin_act(page, "Change a queue's limits", "gpu guarantee")
    enter(page, "gpu guarantee", "60")
    apply_act(page)
    expect(key(page, "use", "root.a", "guaranteed")).to_have_text("60")
    seek(page, 300)
    expect(key(page, "use", "root.a")).to_have_text("60")
    seek(page, 10)
    expect(key(page, "use", "root.a", "guaranteed")).to_have_text("100")


def test_sliders_take_in_the_current_value_skip_a_lost_path_and_explain_a_refusal(home):
    sliders = [
        {"path": "pools[gone].max", "label": "Lost", "values": [1, 2]},
        {"path": "pools[a].max", "label": "Most nodes", "values": [1, 8]},
        {"path": "pools[a].boot_time", "label": "Boot", "values": ["30s", "60s", "2m"]},
    ]
    pool = {"name": "a", "resources": {"cpu": 1}, "min": 2, "max": 5, "boot_time": "1m"}
    upload(home, {"duration": "1m", "pools": [pool], "sliders": sliders}, "1m")
    values = home.get_by_test_id("stSliderThumbValue")
    expect(values).to_have_text(["5", "60s"])
    home.get_by_test_id("stSlider").first.get_by_role("slider").press("ArrowLeft")
    expect(home.get_by_role("alert")).to_contain_text("1 is below the pool's min")
    expect(values).to_have_text(["5", "60s"])


def test_an_empty_scenario_says_why_and_can_be_acted_on(home):
    upload(home, {"name": "Empty"}, "0s")
    expect(home.locator("[data-chart=nodes]")).to_contain_text("There are no pools")
    expect(home.locator("[data-chart=use]")).to_contain_text("There are no jobs")
    press(home, "Play")
    begin_act(home, "Submit a job", "Runtime")
    apply_act(home)
    expect(figure(home, "pending")).to_have_text("10")


def test_names_stay_text_and_an_unusual_pairing_is_pointed_out(home):
    name = '<img src=x onerror="window.broken=1"><i>**x**</i>'
    resource = "<i>%{x}</i>"
    scenario = {
        "question": name,
        "description": name,
        "duration": "1m",
        "sliders": [{"path": "seed", "label": name, "values": [0, 1]}],
        "pools": [{"name": name, "resources": {resource: 2}, "initial": 1, "max": 1}],
        "autoscaler": {"kind": "cluster-autoscaler"},
        "scheduler": {"kind": "ray"},
        "jobs": [{"name": name, "queue": name, "count": 3, "resources": {resource: 1}}],
    }
    upload(home, scenario, "1m")
    expect(home.get_by_text("is not a pairing that people deploy")).to_be_visible()
    press(home, "Step forward")
    home.locator(".player .question").first.click()
    expect(home.locator(".player .standing")).to_contain_text(name)
    expect(home.locator(".player .fix").first).to_contain_text(name)
    show_events(home)
    for part in (".st-key-question h3", "[data-chart=nodes] .legend", "[data-chart=use] .legend", ".entries"):
        expect(home.locator(part)).to_contain_text(name)
    expect(home.locator("[data-chart=use] .ytitle")).to_have_text(resource)
    home.mouse.move(*point(home, "pending", 0.5))
    expect(home.locator(".player .tooltip")).to_contain_text(name)
    expect(begin_act(home, "Submit a job", "Runtime")).to_contain_text(f"{resource} of an ask")
    expect(home.locator("img[src=x], .player i, [role=dialog] i")).to_have_count(0)
    assert home.evaluate("window.broken") is None


def test_a_queue_that_reports_pods_that_do_not_exist_is_cured_by_restarting_the_scheduler(home):
    drifting = {
        "duration": "9m",
        "pools": [{"name": "a", "resources": {"cpu": 400}, "initial": 1}],
        "scheduler": {
            "bugs": ["YUNIKORN-2950"],
            "race_chance": 1,
            "queues": [{"path": "root.spark", "max": {"cpu": 200}}],
        },
        "jobs": [{"name": "pods", "queue": "root.spark", "count": 251, "runtime": "1m"}],
    }
    upload(home, drifting, "9m")
    seek(home, 300)
    expect(key(home, "use", "root.spark")).to_have_text("0")
    expect(key(home, "use", "root.spark", "reported")).to_have_text("200")
    dialog = begin_act(home, "Cause a fault", "Fault")
    dialog.get_by_role("combobox").first.click()
    home.get_by_role("option", name="The scheduler restarts").click()
    expect(dialog).to_contain_text("rebuilds its counters")
    settle(home)
    apply_act(home)
    expect(key(home, "use", "root.spark")).to_have_text("50")
    expect(key(home, "use", "root.spark", "reported")).to_have_text("50")


def test_a_fault_that_had_no_effect_is_pointed_out(home):
    upload(home, "{duration: 7m, scheduler: {bugs: [YUNIKORN-2270]}}", "7m")
    expect(home.get_by_text("YUNIKORN-2270 had no effect on this run")).to_be_visible()
