"""Students go through each lesson, and a teacher brings their own."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from engine.lessons.exercises import Exercise
from engine.lessons.files import load_shipped, parse_lesson, shipped_names, shipped_text
from engine.run import simulate
from tests.browser.conftest import IN_FIREFOX
from tests.browser.support import at_rest, click, download, open_name, payloads, press, reload, settle

FIXTURES = Path(__file__).parents[1] / "lessons/fixtures"
OWN = (FIXTURES / "format-1.yaml").read_text()


def words(page):
    return page.locator(".st-key-lesson-text")


def heading(page):
    return page.locator(".st-key-lesson h2")


def opening_words(text):
    return " ".join(re.sub(r"[*`]", "", text).split()[:6])


def advance(page):
    click(page.locator(".st-key-lesson-next").get_by_role("button"))


def pick(page, number, label):
    control = page.locator(".st-key-lesson-controls").get_by_test_id("stButtonGroup").nth(number)
    click(control.get_by_text(label, exact=True))
    settle(page)


def upload_lesson(page, app_url, text):
    page.goto(f"{app_url}/lessons")
    page.locator(".st-key-own-lesson input[type=file]").set_input_files(payloads({"mine.yaml": text}))


def expect_run(page, scenario, at):
    """The player ends at that moment and shows its figures, and the whole stop fits the window."""
    snapshot = simulate(scenario).snapshot(at)
    expect(page.get_by_role("slider", name="Time")).to_have_attribute("max", f"{at * 1000:.0f}")
    nodes = sum(pool["ready"] for pool in snapshot["pools"].values())
    expect(page.locator("[data-figure=nodes] .value")).to_have_text(f"{nodes:,}")
    pending = snapshot["queues"]["root"]["pending"]
    if scenario.ray_clusters:
        expect(page.locator("[data-figure=pending] .detail")).to_contain_text(f"and {pending:,} pod")
        pending = sum(snapshot["jobs"][job.name]["pending"] for each in scenario.ray_clusters for job in each.jobs)
    expect(page.locator("[data-figure=pending] .value")).to_have_text(f"{pending:,}")
    expect(page.locator(".player .chart:visible svg").first).to_be_visible()
    settle(page)
    expect(words(page)).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="Play")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("name", shipped_names())
def test_a_student_goes_through_a_lesson_on_a_small_projector(page, app_url, name):
    lesson = load_shipped(name)
    page.set_viewport_size({"width": 1024, "height": 768})
    page.goto(f"{app_url}/lessons")
    page.locator(f".st-key-start-{name}").get_by_role("button").click()
    for stop in lesson.stops:
        scenario = lesson.scenario_of(stop.variant)
        expect(heading(page)).to_have_text(stop.title)
        expect_run(page, scenario, stop.at)
        if stop.predict:
            reveal = stop.predict.reveal
            expect(page.locator("body")).not_to_contain_text(opening_words(reveal.text))
            words(page).get_by_role("button", name=stop.predict.answer, exact=True).click()
            expect(words(page)).to_contain_text(f"✓ Right: {stop.predict.answer}")
            expect(words(page)).to_contain_text(opening_words(reveal.text))
            expect_run(page, lesson.scenario_of(reveal.variant), reveal.at)
        if stop.change:
            exercise = Exercise(stop.change, scenario)
            expect(page.locator(".goals .wrong").first).to_be_visible()
            for number, control in enumerate(stop.change.controls):
                if control.solution:
                    expect(words(page)).not_to_contain_text("✓ Solved")
                    pick(page, number, control.solution)
            expect(page.locator(".goals .right")).to_have_count(len(stop.change.goals))
            expect(words(page)).to_contain_text("✓ Solved")
            expect_run(page, exercise.scenario(exercise.solution), stop.at)
        advance(page)
    predictions = sum(stop.predict is not None for stop in lesson.stops)
    ending = page.locator(".st-key-lesson-ending")
    expect(ending).to_contain_text(f"You got {predictions} of {predictions} prediction")
    expect(ending).to_contain_text("You solved 1 of 1 exercise.")
    expect(ending).to_contain_text(opening_words(lesson.assumed))
    expect(ending.get_by_role("link")).to_have_count(sum(source.url is not None for source in lesson.sources))


@pytest.mark.main_flow
def test_a_clicker_reveals_and_advances_and_the_address_keeps_the_place(page, app_url):
    page.goto(f"{app_url}/lessons?lesson=basics&stop=2")
    expect(page.get_by_role("button", name="Open in the simulator")).to_be_disabled()
    settle(page)
    press(page, "2 of 4")
    expect(page.get_by_test_id("stPopoverBody")).to_contain_text("3. …")
    page.keyboard.press("Escape")
    expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)
    settle(page)
    page.keyboard.press("PageDown")
    expect(words(page)).to_contain_text("Answer: 1 node")
    expect(words(page).locator(".why")).to_contain_text("6 GPUs")
    settle(page)
    page.keyboard.press("PageDown")
    expect(heading(page)).to_have_text("Idle nodes are removed")
    settle(page)
    page.go_back()
    expect(heading(page)).to_have_text("Pods wait in queues")
    page.reload()
    expect(words(page)).to_contain_text("Answer: 1 node")
    click(page.get_by_role("button", name="2 of 4"))
    click(page.get_by_role("button", name="Start afresh"))
    expect(page.get_by_role("button", name="1 of 4")).to_be_visible()
    # Firefox counts clicks by its own clock, so a busy page could part a slow pair.
    at_rest(page.locator(".st-key-lesson-next").get_by_role("button")).dblclick(delay=0 if IN_FIREFOX else 120)
    expect(heading(page)).to_have_text("Pods wait in queues")
    click(words(page).get_by_role("button", name="2 nodes"))
    expect(words(page)).to_contain_text("✗ You said: 2 nodes")


def test_the_menu_of_stops_closes_on_a_jump_and_stays_closed_on_the_way_back(page, app_url):
    page.goto(f"{app_url}/lessons?lesson=basics&stop=3")
    settle(page)
    press(page, "3 of 4")
    press(page, re.compile(r"^2\. "))
    expect(heading(page)).to_have_text("Pods wait in queues")
    expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)
    settle(page)
    page.go_back()
    expect(heading(page)).to_have_text("Idle nodes are removed")
    settle(page)
    expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)


def test_a_student_carries_on_in_the_simulator_with_their_own_settings(page, app_url):
    page.goto(f"{app_url}/lessons?lesson=basics&stop=4")
    pick(page, 1, "8")
    expect(page.locator(".goals")).to_contain_text("yours: 2")
    expect(page.locator(".st-key-top-bar")).to_be_hidden()
    press(page, "Ask why")
    expect(page.get_by_test_id("stPopoverBody")).to_contain_text("root.students is at its limit of 8 GPUs")
    page.keyboard.press("Escape")
    press(page, "Open in the simulator")
    expect(open_name(page)).to_contain_text("Pods, queues and nodes")
    expect(page.locator(".player .clock")).to_have_text("3m00s of 20m")
    expect(page.locator("[data-figure=pending] .value")).to_have_text("2")
    page.go_back()
    expect(page.get_by_role("button", name="4 of 4")).to_be_visible()
    expect(page.locator(".goals")).to_contain_text("yours: 2")
    click(page.locator(".st-key-close-lesson").get_by_role("button"))
    expect(page.locator(".st-key-top-bar")).to_be_visible()
    click(page.get_by_role("button", name="Continue"))
    expect(page.get_by_role("button", name="4 of 4")).to_be_visible()


def test_a_solution_that_was_shown_does_not_count_as_solved(page, app_url):
    page.goto(f"{app_url}/lessons?lesson=basics&stop=4")
    click(page.get_by_role("button", name="Show a solution"))
    expect(words(page)).to_contain_text("Solution shown")
    advance(page)
    ending = page.locator(".st-key-lesson-ending")
    expect(ending).to_contain_text("You solved 0 of 1 exercise.")
    expect(ending).to_contain_text("no guess on 1 prediction")
    click(ending.get_by_role("button", name="Start afresh"))
    expect(page.get_by_role("button", name="1 of 4")).to_be_visible()
    click(page.get_by_role("button", name="1 of 4"))
    click(page.get_by_role("button", name="4. "))
    settle(page)
    controls = load_shipped("basics").stops[3].change.controls
    for number, control in enumerate(controls):
        group = page.locator(".st-key-lesson-controls").get_by_test_id("stButtonGroup").nth(number)
        if control.solution:
            group.get_by_text(control.solution, exact=True).click()
    page.get_by_role("button", name="Next").click()
    expect(ending).to_contain_text("You solved 1 of 1 exercise.")


def test_a_teacher_edits_a_download_and_its_link_opens_it_in_another_session(page, app_url):
    page.goto(f"{app_url}/lessons")
    with page.expect_download() as started:
        page.locator(".st-key-download-vertex").get_by_role("button").click()
    text = started.value.path().read_text()
    assert text == shipped_text("vertex")
    upload_lesson(page, app_url, text.replace("at: 12m", "at: 12h"))
    expect(page.get_by_test_id("stAlert")).to_contain_text(re.compile(r"line \d+, stops\[0\].at: 12h is past the end"))
    text = text.replace("title: Manual scaling", "title: Our own cluster")
    settle(page)
    page.locator(".st-key-own-lesson input[type=file]").set_input_files(payloads({"mine.yaml": text}))
    expect(heading(page)).to_have_text("Our own cluster")
    click(page.get_by_role("button", name="Link"))
    link = page.locator(".st-key-link-lesson code").inner_text()
    page.goto(link)
    expect(heading(page)).to_have_text("Our own cluster")
    click(page.get_by_role("button", name="Link"))
    assert parse_lesson(download(page, "Download lesson.yaml")) == parse_lesson(text)
    page.goto(link[:-30])
    expect(page.get_by_test_id("stAlert")).to_contain_text("cut off")


def test_a_link_of_format_1_opens(page, app_url):
    page.goto(f"{app_url}/lessons?{urlsplit((FIXTURES / 'format-1.link').read_text().strip()).query}")
    expect(heading(page)).to_have_text("The work arrives")
    expect(page.locator(".player .map")).to_be_visible()


def test_a_teachers_words_stay_words(page, app_url):
    markup = "<img src=x> [a](http://127.0.0.1/a) ![b](http://127.0.0.1/b) :red[c]"
    text = OWN.replace("Our wiki", f'"{markup}"').replace("[2, 4, 8]", f'[2, 4, "{markup}"]')
    for old in ["Waiting for nodes", "Before the work", "The job is about to come.", "The boot time is a guess."]:
        text = text.replace(old, f'"{markup}"')
    upload_lesson(page, app_url, text)
    advance(page)
    expect(heading(page)).to_have_text(markup)
    expect(words(page).get_by_role("button").last).to_contain_text("<img src=x> [a](")
    press(page, "About")
    expect(page.get_by_test_id("stPopoverBody")).to_contain_text(f"{markup} (https://wiki.example/gpus)")
    expect(page.locator(":is(.st-key-lesson, [data-testid=stPopoverBody]) :is(a, img)")).to_have_count(0)


def test_a_lesson_too_large_for_a_link_opens_and_offers_its_file(page, app_url):
    sources = "".join(f"  - text: n{pow(7, 4000 + number, 10**290 + 1)}\n" for number in range(19))
    stops = "".join(
        f"  - {{title: More, at: 1m, text: n{pow(3 + number, 9000, 10**2900 + 1)}}}\n" for number in range(4)
    )
    text = OWN.replace("sources:\n", f"sources:\n{sources}").replace("\ntakeaways:", f"{stops}takeaways:")
    upload_lesson(page, app_url, text)
    expect(heading(page)).to_have_text("The work arrives")
    click(page.get_by_role("button", name="Link"))
    expect(page.get_by_test_id("stPopoverBody")).to_contain_text("too large for a link")
    assert parse_lesson(download(page, "Download lesson.yaml")) == parse_lesson(text)
    reload(page)
    expect(page.get_by_test_id("stAlert")).to_contain_text("Upload its file")


def test_a_stop_that_asks_why_of_a_long_run_is_drawn(page, app_url):
    upload_lesson(page, app_url, OWN.replace("at: 1m, count: 8,", "at: 1m, count: 6000,").split("  - title: Before")[0])
    expect(words(page).locator(".why")).to_contain_text("Job train")
    expect(page.locator("[data-figure=pending] .value")).to_have_text("5,998")
