import random
import re
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from engine import load_scenario, parse_scenario
from engine.scenario.storing.share_links import read_share_link
from tests.browser.conftest import serve
from tests.browser.support import (
    click,
    close_menu,
    download,
    enter,
    go_to,
    open_name,
    press,
    reload,
    settle,
    share_link,
    upload,
    wait_for_address,
)

STORED = Path(__file__).parents[1] / "stored"
QUERY = urlsplit((STORED / "share-link-1.txt").read_text().strip()).query
GUARANTEE = "Guarantee of root.vision (gpu)"


def moment(page):
    """The clock, and each chart's key: they differ from one decision to the next within an instant."""
    return page.locator(".player .now, .player [data-key] .cell").all_inner_texts()


def running(page, queue):
    return page.locator(f'[data-chart=use] [data-key="{queue}"] .cell.use')


def large_scenario():
    chance = random.Random(1)
    jobs = [{"name": f"{chance.getrandbits(128):x}", "runtime": 60} for _ in range(400)]
    return {"name": "Large", "pools": [{"name": "n", "resources": {"cpu": 400}, "initial": 1}], "jobs": jobs}


def test_a_link_shows_the_same_decision_in_a_new_browser_on_a_new_server(page, other_page, app_url, cold_app_url):
    page.goto(app_url)
    upload(page, {"s.yaml": (STORED / "scenario-1.yaml").read_text()})
    expect(page.locator(".player .clock")).to_contain_text("of 30m")
    expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)
    settle(page)
    press(page, "Next preemption")
    expect(page.locator(".player .now")).to_have_text("5m10s")
    for _ in range(2):
        page.keyboard.press("Shift+ArrowLeft")
    expect(running(page, "root.search")).not_to_have_text(re.compile("^(8|12)$"))
    link = share_link(page)
    expect(page.get_by_role("alert")).to_contain_text("only opens on a machine that runs Scalescope")
    press(page, "Copy link")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()

    other_page.goto(link.replace(app_url, cold_app_url))
    expect(other_page.locator(".player .now")).to_have_text("5m10s")
    assert moment(other_page) == moment(page)


def test_share_pauses_the_player_and_links_to_where_it_stopped(page, app_url):
    page.goto(app_url)
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator(".player .now")).not_to_have_text("0s")
    link = share_link(page)
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    before = moment(page)
    page.goto(link)
    expect(page.locator(".player .now")).to_have_text(before[0])
    assert moment(page) == before


def test_a_link_to_an_editor_keeps_its_moment_for_the_simulate_page(page, app_url):
    page.goto(f"{app_url}/queues?{QUERY}")
    expect(page.get_by_role("textbox", name=GUARANTEE)).to_have_value("4")
    assert share_link(page).startswith(f"{app_url}/queues?at=310000.34&")
    close_menu(page)
    go_to(page, "Simulate")
    expect(page.locator(".player .now")).to_have_text("5m10s")


def test_edits_outlast_a_reload_the_back_button_and_a_restart_of_the_server(page, tmp_path):
    guarantee = page.get_by_role("textbox", name=GUARANTEE)
    with serve(tmp_path / "log") as url:
        page.goto(f"{url}/cluster?{QUERY}")
        go_to(page, "Queues")
        enter(page, GUARANTEE, "3")
        expect(page.locator(".queue-tree")).to_contain_text("Guaranteed 3 GPUs")
        reload(page)
        expect(guarantee).to_have_value("3")
        go_to(page, "Cluster")
        go_to(page, "Queues")
        enter(page, GUARANTEE, "2")
        expect(page.locator(".queue-tree")).to_contain_text("Guaranteed 2 GPUs")
        page.go_back()
        expect(page.locator(".st-key-this-page")).to_have_text("Cluster")
        go_to(page, "Queues")
        expect(guarantee).to_have_value("2")
    app = page.get_by_test_id("stApp")
    expect(app).not_to_have_attribute("data-test-connection-state", "CONNECTED")
    with serve(tmp_path / "log", urlsplit(url).port):
        with page.expect_event("load", timeout=90_000):
            expect(app).to_have_attribute("data-test-connection-state", "CONNECTED", timeout=90_000)
            page.locator(".st-key-pages").get_by_role("link", name="Cluster").click()
        go_to(page, "Queues")
        expect(guarantee).to_have_value("2")


def test_back_or_forward_and_then_a_reload_at_once_keep_the_latest_edit(page, app_url):
    guarantee = page.get_by_role("textbox", name=GUARANTEE)
    page.goto(f"{app_url}/queues?{QUERY}")
    go_to(page, "Cluster")
    go_to(page, "Queues")
    for value, steps in (("3", -2), ("2", 2)):
        enter(page, GUARANTEE, value)
        expect(page.locator(".queue-tree")).to_contain_text(f"Guaranteed {value} GPUs")
        wait_for_address(page)
        with page.expect_event("load"):
            page.evaluate("steps => { onpopstate = () => location.reload(); history.go(steps); }", steps)
        expect(guarantee).to_have_value(value)
    wait_for_address(page)
    page.goto("about:blank")
    page.evaluate("setTimeout(() => history.go(-3))")  # Straight to a step whose address has the edit before.
    expect(guarantee).to_have_value("2")


def test_new_opens_a_small_scenario_and_one_undo_brings_back_what_was_being_typed(page, app_url):
    page.goto(f"{app_url}/queues?{QUERY}")
    settle(page)
    page.get_by_role("textbox", name=GUARANTEE).fill("3")
    page.locator(".st-key-new-scenario").get_by_role("button").dblclick()
    expect(open_name(page)).to_have_text("New scenario")
    click(page.get_by_role("button", name="Undo"))
    expect(page.get_by_role("textbox", name=GUARANTEE)).to_have_value("3")
    go_to(page, "Files")
    click(page.locator(".st-key-new-scenario").get_by_role("button"))
    expect(page.locator(".st-key-this-page")).to_have_text("Cluster")
    expect(open_name(page)).to_have_text("New scenario")
    page.go_back()
    expect(page.locator(".st-key-this-page")).to_have_text("Files")


def test_a_scenario_too_large_for_a_link_is_offered_as_a_file_and_outlasts_a_reload(page, other_page, app_url):
    page.goto(f"{app_url}/cluster")
    upload(page, {"large.json": large_scenario()})
    expect(page).to_have_url(re.compile("kept="))
    reload(page)
    expect(open_name(page)).to_have_text("Large")
    page.goto(f"{app_url}/queues?{QUERY}")
    expect(open_name(page)).to_contain_text("Stored")
    page.go_back()
    expect(open_name(page)).to_have_text("Large")
    click(page.get_by_role("button", name="Share"))
    expect(page.get_by_text("too large for a link")).to_be_visible()
    assert len(parse_scenario(download(page, "Download large.yaml")).jobs) == 400

    other_page.goto(page.url)
    expect(other_page.get_by_role("alert").first).to_contain_text("ask its sender for the file")


def test_an_unused_imported_label_is_in_no_link_and_outlasts_a_reload(page, other_page, app_url):
    def labels_in(link):
        return read_share_link(dict(parse_qsl(urlsplit(link).query))).scenario.pools[0].labels

    pool = {"name": "n", "resources": {"cpu": 1}, "labels": {"owner": "ann"}}
    page.goto(f"{app_url}/queues")
    upload(page, {"s.json": {"name": "Ours", "pools": [pool], "imported_labels": ["owner"]}})
    expect(open_name(page)).to_have_text("Ours")
    reload(page)
    expect(open_name(page)).to_have_text("Ours")
    assert labels_in(page.url) == labels_in(share_link(page)) == {}
    close_menu(page)
    press(page, "Download")
    assert parse_scenario(download(page, "Save ours.yaml")).pools[0].labels == {"owner": "ann"}
    other_page.goto(page.url)
    expect(open_name(other_page)).to_have_text("Ours")


def test_a_cut_off_link_says_so_and_leaves_the_tabs_scenario_open(page, app_url):
    page.goto(f"{app_url}/queues?{QUERY}")
    enter(page, GUARANTEE, "3")
    expect(page.locator(".queue-tree")).to_contain_text("Guaranteed 3 GPUs")
    wait_for_address(page)
    page.goto(f"{app_url}/queues?{QUERY[:-40]}")
    expect(page.get_by_role("alert").first).to_contain_text("cut off before its end. Copy the whole link again")
    expect(page.get_by_role("textbox", name=GUARANTEE)).to_have_value("3")
    press(page, "Dismiss")
    expect(page.get_by_text("cut off")).to_have_count(0)


def test_a_preset_is_saved_replaced_only_when_asked_and_opened_from_the_gallery(page, cold_app_url, tmp_path):
    def save():
        click(page.locator(".st-key-save").get_by_role("button"))
        settle(page)
        page.get_by_role("textbox", name="Save as a preset named").fill("../Our *team*")
        press(page, "Save preset")

    def saved():
        return load_scenario(tmp_path / "presets" / "our-team.yaml").queue_tree()["root.vision"].guaranteed

    page.goto(f"{cold_app_url}/queues?{QUERY}")
    save()
    expect(open_name(page)).to_have_text("../Our *team*")
    enter(page, GUARANTEE, "3")
    expect(open_name(page)).to_contain_text("edited")
    save()
    expect(page.get_by_text("our-team.yaml is already there")).to_be_visible()
    assert saved() == {"gpu": 4}
    press(page, "Replace it")
    expect(open_name(page)).not_to_contain_text("edited")
    assert saved() == {"gpu": 3}

    file = (tmp_path / "presets" / "our-team.yaml").rename(tmp_path / "presets" / "prod_v2.yml")
    page.goto(f"{cold_app_url}/queues")
    click(page.get_by_role("button", name="Presets"))
    click(page.locator(".st-key-saved-prod_v2 button"))
    expect(page.get_by_role("textbox", name=GUARANTEE)).to_have_value("3")
    settle(page)
    page.get_by_role("textbox", name=GUARANTEE).fill("2")
    page.locator(".st-key-save").get_by_role("button").click()
    expect(page.get_by_text("../Our *team*: prod_v2.yml")).to_be_visible()
    settle(page)
    page.get_by_role("textbox", name="Save as a preset named").fill("Renamed")
    page.get_by_role("button", name="Replace prod_v2.yml").dblclick()
    expect(open_name(page)).to_have_text("Renamed")
    assert list(file.parent.iterdir()) == [file]
    assert load_scenario(file).queue_tree()["root.vision"].guaranteed == {"gpu": 2}


@pytest.mark.parametrize(("width", "lines"), [(1440, 1), (1024, 2)])
def test_the_top_bar_keeps_to_its_lines_with_a_long_name(page, app_url, width, lines):
    page.set_viewport_size({"width": width, "height": 900})
    page.goto(f"{app_url}/cluster")
    upload(page, {"s.json": {"name": "A very long name " * 12, "pools": [{"name": "n", "resources": {"cpu": 1}}]}})
    expect(open_name(page)).to_contain_text("A very long name")
    settle(page)
    boxes = [each.bounding_box() for each in page.locator(".st-key-top-bar :is(a, button):visible").all()]
    assert len({round((box["y"] + box["height"] / 2) / 44 - 0.5) for box in boxes}) == lines
    assert max(box["x"] + box["width"] for box in boxes) < width


def test_tab_leads_from_a_menus_button_into_it_and_back(page, app_url):
    page.goto(f"{app_url}/queues")
    opener, first = page.get_by_role("button", name="Presets"), page.locator(".st-key-gallery button").first
    settle(page)
    opener.press("Enter")
    expect(first).to_be_visible()
    settle(page)
    page.keyboard.press("Tab")
    expect(first).to_be_focused()
    page.keyboard.press("Shift+Tab")
    expect(opener).to_be_focused()
