"""Acting on a run from the playhead."""

from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from engine.scenario.storing.share_links import read_share_link
from tests.browser.simulate.support import (
    apply_act,
    begin_act,
    caption,
    enter,
    figure,
    key,
    now,
    open_simulate,
    play_to_the_end,
    press,
    upload,
)
from tests.browser.support import in_view, seek, settle, wait_for_address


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
    expect(caption(page)).to_contain_text("extra-1 submitted 10 pods to root.a")
    page.get_by_role("button", name="Undo").click()
    expect(key(page, "pending", "root.a")).to_have_text("0")
    expect(now(page)).to_have_text("45s")


def test_hurried_acts_are_refused_or_stored_as_they_were_typed(page, app_url):
    def apply(**typed):
        for label, text in typed.items():
            dialog.get_by_label(label.replace("_", " "), exact=True).fill(text)
        dialog.get_by_role("button", name="Apply").dblclick()

    def stored():
        expect(dialog).to_have_count(0)
        wait_for_address(home)
        return read_share_link(dict(parse_qsl(urlsplit(home.url).query))).scenario

    size = {"cpu": 1, "memory": "1Gi"}
    tainted = {
        "duration": "9m",
        "pools": [{"name": "a", "resources": {"cpu": 8, "memory": "64Gi"}, "initial": 1, "taints": ["ml"]}],
        "scheduler": {"queues": [{"path": "root.a", "guaranteed": {"cpu": 1}, "max": {"cpu": 6}}]},
        "jobs": [{"name": "train", "queue": "root.a", "resources": size, "tolerations": ["ml"]}],
    }
    home = open_simulate(page, app_url, tainted, "9m")
    seek(home, 60)
    dialog = home.get_by_role("dialog")
    home.get_by_role("button", name="Act…").click()
    expect(dialog).to_contain_text("Tolerations (ml)")
    home.mouse.down(click_count=2)  # The second half of a slow double click lands beside the dialog.
    home.mouse.up(click_count=2)
    settle(home)
    apply(Pods="0", memory_per_pod="16")
    expect(dialog.get_by_role("alert")).to_contain_text("1 or more")
    expect(dialog.get_by_role("alert")).to_contain_text("16Gi")
    settle(home)
    apply(Pods="3", memory_per_pod="16gib")
    expect(key(home, "use", "root.a")).to_have_text("4")
    _, extra = stored().jobs
    assert (extra.count, extra.resources["memory"], extra.tolerations) == (3, 16 * 2**30, ("ml",))

    begin_act(home, "Change a queue's limits", "cpu max")
    apply(cpu_max="0")
    expect(dialog.get_by_role("alert")).to_contain_text("would lift the limit")
    settle(home)
    apply(cpu_max="5")
    (action,) = stored().actions
    assert (action.guaranteed, action.max, action.max_applications) == (None, {"cpu": 5}, None)
    expect(now(home)).to_have_text("1m00s")


def test_a_job_is_cancelled_and_the_past_stays(preemption):
    page = preemption
    seek(page, 100)
    begin_act(page, "Cancel a job", "Job")
    apply_act(page)
    expect(caption(page)).to_contain_text("filler was cancelled")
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


def test_an_empty_scenario_says_why_and_can_be_acted_on(home):
    upload(home, {"name": "Empty"}, "0s")
    expect(home.locator("[data-chart=nodes]")).to_contain_text("There are no pools")
    expect(home.locator("[data-chart=use]")).to_contain_text("There are no jobs")
    press(home, "Play")
    begin_act(home, "Submit a job", "Runtime")
    apply_act(home)
    expect(figure(home, "pending")).to_have_text("10")


def test_a_queue_that_reports_pods_that_do_not_exist_is_cured_by_restarting_the_scheduler(page, app_url):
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
    home = open_simulate(page, app_url, drifting, "9m")
    seek(home, 300)
    expect(key(home, "use", "root.spark")).to_have_text("0")
    expect(key(home, "use", "root.spark", "reported")).to_have_text("200")
    dialog = begin_act(home, "Cause a fault", "Fault")
    in_view(dialog.get_by_role("combobox").first).click()
    home.get_by_role("option", name="The scheduler restarts").click()
    expect(dialog).to_contain_text("reservations")
    settle(home)
    apply_act(home)
    expect(key(home, "use", "root.spark")).to_have_text("50")
    expect(key(home, "use", "root.spark", "reported")).to_have_text("50")
