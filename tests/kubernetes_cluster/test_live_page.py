"""A browser on `scalescope watch`, against a real API server and scheduler."""

import signal
import time

import psutil
from playwright.sync_api import expect

from engine.live.trimming.kinds import cluster_role
from tests.browser.conftest import browser, page  # noqa: F401
from tests.browser.support import press
from tests.kubernetes_cluster import random_work
from tests.kubernetes_cluster.kubelet import Kubelet
from tests.live.watch_command import watch_with_dashboard

_SHOWS = "([selector, text]) => document.querySelector(selector)?.textContent.includes(text) && Date.now()"
PENDING, RUNNING = (f"[data-figure=pending] .{part}" for part in ("value", "detail"))


def test_a_browser_sees_pods_appear_wait_and_be_preempted(control_plane, page, tmp_path):  # noqa: F811
    def delay_of(pod, selector, text):
        """From just before the API server is asked to create the pod, until the page has the text."""
        began = time.time()
        control_plane.create(pod)
        return page.wait_for_function(_SHOWS, arg=[selector, text]).json_value() / 1000 - began

    for each in random_work.cluster(2):
        control_plane.create(each)
    control_plane.grant("watcher", cluster_role())
    control_plane.start_scheduler(random_work.SCHEDULER)
    # Streamlit's own settings must not choose the address.
    elsewhere = {"STREAMLIT_SERVER_ADDRESS": "127.0.0.2"}
    command = watch_with_dashboard(control_plane.kubeconfig_of("watcher"), tmp_path / "live.jsonl", **elsewhere)
    with Kubelet(control_plane), command as (watch, address):
        page.goto(address)
        mark = page.locator(".banner .mark")
        expect(mark).to_have_text("Live", timeout=120_000)
        expect(page.locator("[data-figure=nodes] .value")).to_have_text("2")
        delays = {
            "appears": delay_of(random_work.pod("research", 1, gpus=4), RUNNING, "1 running"),
            "appears too": delay_of(random_work.pod("research", 2, gpus=4), RUNNING, "2 running"),
            "waits": delay_of(random_work.pod("research", 3, gpus=2), ".pod .theirs", "Insufficient nvidia.com/gpu"),
        }
        expect(page.locator(PENDING)).to_have_text("1")

        press(page, "Pause for an answer")
        expect(page.locator(".pod .ours:not(.differs) p").first).to_contain_text("GPU")
        expect(mark).to_have_text("Paused")
        paused_at = page.get_by_role("slider", name="Time").input_value()
        press(page, "Back to the present")
        expect(mark).to_have_text("Live")
        victims = "[data-chart=preemptions] .key .victims"
        delays["is preempted"] = delay_of(random_work.pod("serving", 4, gpus=4), victims, "1")

        control_plane.kill_api_server()
        expect(mark).to_have_text("Not live")
        expect(page.locator("[data-chart=nodes] .shapelayer path").first).to_be_attached()
        control_plane.resume_api_server()
        expect(mark).to_have_text("Live", timeout=120_000)

        page.get_by_role("slider", name="Time").fill(paused_at)
        expect(page.locator(victims)).to_have_text("0")
        press(page, "What if, from here")
        expect(page.locator(".st-key-scenario-name")).to_contain_text("SimulationWhat if")
        expect(page.locator(RUNNING)).to_have_text("2 running")

        (server,) = watch.children()
        assert {each.laddr.ip for each in server.net_connections() if each.status == "LISTEN"} == {"127.0.0.1"}
        watch.send_signal(signal.SIGINT)
        assert watch.wait(60) == 0
        assert not psutil.pid_exists(server.pid)
    print("Seconds from the API server to the screen:", {name: round(each, 2) for name, each in delays.items()})
    assert "Traceback" not in (tmp_path / "live.log").read_text()
