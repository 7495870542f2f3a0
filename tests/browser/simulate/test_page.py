"""What the page shows of a scenario."""

from playwright.sync_api import expect

from engine import load_scenario
from tests.browser.simulate.support import (
    begin_act,
    key,
    open_preset,
    open_simulate,
    play_to_the_end,
    plots,
    point,
    press,
    show_events,
    upload,
)
from tests.browser.support import expect_value, go_to, open_name

CHARTS = ("nodes", "use", "pending", "preemptions")


def test_root_a_reaches_its_guarantee_of_100_gpus_and_then_of_50(home):
    page = home
    open_preset(page, "GPU preemption")
    expect(key(page, "use", "root.a")).to_have_text("0")
    play_to_the_end(page)
    expect(key(page, "use", "root.a")).to_have_text("100")
    expect(key(page, "preemptions", "from root.b for root.a", "victims")).to_have_text("100")

    go_to(page, "Queues")
    guarantee = page.get_by_role("textbox", name="Guarantee of root.a (gpu)")
    guarantee.fill("50")
    guarantee.press("Enter")
    expect(page.locator(".queue-tree")).to_contain_text("Guaranteed 50 GPUs")
    go_to(page, "Simulate")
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
    expect_value(lambda: home.get_by_test_id("stMain").evaluate("main => main.scrollHeight - main.clientHeight"), 0)


def test_sliders_take_in_the_current_value_skip_a_lost_path_and_explain_a_refusal(page, app_url):
    sliders = [
        {"path": "pools[gone].max", "label": "Lost", "values": [1, 2]},
        {"path": "pools[a].max", "label": "Most nodes", "values": [1, 8]},
        {"path": "pools[a].boot_time", "label": "Boot", "values": ["30s", "60s", "2m"]},
    ]
    pool = {"name": "a", "resources": {"cpu": 1}, "min": 2, "max": 5, "boot_time": "1m"}
    home = open_simulate(page, app_url, {"duration": "1m", "pools": [pool], "sliders": sliders}, "1m")
    values = home.get_by_test_id("stSliderThumbValue")
    expect(values).to_have_text(["5", "60s"])
    home.get_by_test_id("stSlider").first.get_by_role("slider").press("ArrowLeft")
    expect(home.get_by_role("alert")).to_contain_text("1 is below the pool's min")
    expect(values).to_have_text(["5", "60s"])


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
    expect(begin_act(home, "Submit a job", "Runtime")).to_contain_text(f"{resource} per task")
    expect(home.locator("img[src=x], .player i, [role=dialog] i")).to_have_count(0)
    assert home.evaluate("window.broken") is None


def test_a_fault_that_had_no_effect_is_pointed_out(page, app_url):
    home = open_simulate(page, app_url, "{duration: 7m, scheduler: {bugs: [YUNIKORN-2270]}}", "7m")
    expect(home.get_by_text("YUNIKORN-2270 had no effect on this run")).to_be_visible()


def test_a_slider_move_that_is_sent_with_a_request_of_the_players_is_applied(home):
    ask = "scalescopeRelay.setStateValue('request', {serial: 1})"
    home.evaluate(f"addEventListener('keydown', () => {ask}, {{capture: true}})")
    slider = home.locator(".st-key-slider-0").get_by_role("slider")
    slider.press("ArrowRight" if slider.input_value() == "0" else "ArrowLeft")
    expect(open_name(home)).to_contain_text("edited")
