import csv
import re

import pytest
from playwright.sync_api import expect

from engine import parse_scenario
from engine.scenario.imported.stand_ins import standing
from tests.browser.support import (
    at_rest,
    click,
    close_menu,
    download,
    enter,
    go_to,
    in_view,
    open_name,
    open_tab,
    payloads,
    press,
    settle,
    share_link,
    upload,
)

QUEUES = """\
# The platform team's queues.
partitions:
  - name: default
    queues:
      - name: root
        submitacl: "*"
        queues:
          - name: vision
            resources:
              guaranteed: {nvidia.com/gpu: 8}  # agreed in March
              max: {nvidia.com/gpu: 32}
          - name: search
            resources:
              guaranteed: {nvidia.com/gpu: 16}
"""
TRACE = "ticket;wer;los;minuten;karten\nt1;vision;0;10;2\nt2;search;60;20;4\n"
GUARANTEE = "Guarantee of root.vision (gpu)"


def drop(page, files):
    settle(page)
    page.locator(".st-key-files input[type=file]").set_input_files(payloads(files))


def open_picker(page, label):
    in_view(page.get_by_role("combobox", name=re.compile(f"(^|\\. ){label}$"))).click()


def pick(page, label, option):
    open_picker(page, label)
    page.get_by_role("option", name=option, exact=True).click()
    expect(page.get_by_role("option")).to_have_count(0)
    settle(page)


def open_export(page):
    click(page.locator(".st-key-downloads").get_by_role("button"))
    click(page.get_by_role("button", name="Export settings or CSV"))
    expect(page.locator(".st-key-export-result")).to_be_visible()
    expect(page.get_by_test_id("stPopoverBody")).to_have_count(0)


@pytest.mark.main_flow
def test_a_queue_file_is_uploaded_tuned_shared_and_downloaded(page, other_page, app_url):
    tuned = QUEUES.replace("gpu: 8}", "gpu: 12}")
    page.goto(f"{app_url}/cluster")
    upload(page, {"queues.yaml": QUEUES})
    expect(page.locator(".st-key-import-report")).to_contain_text("Assumed")
    click(page.locator(".st-key-simulate button"))
    expect(page.locator('[data-chart=use] [data-key="root.vision"]')).to_be_visible()
    expect(page.get_by_text("rest on stand-ins")).to_be_visible()
    expect(page.locator("[data-chart=preemptions]")).to_be_in_viewport(ratio=0.99)

    go_to(page, "Queues")
    enter(page, GUARANTEE, "12")
    expect(page.locator(".queue-tree")).to_contain_text("Guaranteed 12 GPUs")
    other_page.goto(share_link(page))
    close_menu(page)
    open_export(page)
    expect(page.locator(".st-key-export-result")).to_contain_text("1 change to queues.yaml")
    assert download(page, "Download queues.yaml") == tuned

    expect(other_page.get_by_role("textbox", name=GUARANTEE)).to_have_value("12")
    open_export(other_page)
    expect(other_page.get_by_text("rest on stand-ins")).to_be_visible()
    assert re.search(r"nvidia.com/gpu: \W?12", download(other_page, "Download queues.yaml"))
    drop(other_page, {"ours.yaml": QUEUES})
    assert download(other_page, "Download ours.yaml") == tuned
    press(other_page, "Replace them")
    expect(other_page.get_by_role("textbox", name="Jobs an hour in root.vision")).to_be_visible()


def test_a_table_of_unknown_columns_is_merged_through_the_pickers_and_its_run_downloaded(page, app_url):
    page.goto(f"{app_url}/files")
    drop(page, {"queues.yaml": QUEUES, "jobs.csv": TRACE})
    for label, option in {"Name": "ticket", "Queue": "wer", "Arrival": "los", "Runtime": "minuten"}.items():
        pick(page, label, option)
    pick(page, "Unit of Arrival", "seconds")
    pick(page, "Unit of Runtime", "minutes")
    pick(page, "GPU", "karten")
    expect(open_name(page)).to_contain_text("Three teams")
    press(page, "Import with these columns")
    expect(page.locator(".st-key-import-result")).to_contain_text("2 jobs")
    open_tab(page, "Export")
    rows = list(csv.reader(download(page, "Events as CSV").splitlines()))
    assert any("t2" in row and "1260" in ",".join(row) for row in rows)


def test_further_files_lose_neither_earlier_ones_nor_what_is_typed(page, app_url):
    runtime, asks = (
        page.get_by_role("textbox", name=f"{title} in root.vision") for title in ("Runtime", "Pods in a job")
    )
    result = page.locator(".st-key-import-result")
    page.goto(f"{app_url}/cluster")
    upload(page, {"queues.yaml": QUEUES})
    at_rest(asks).fill("3")
    page.get_by_role("button", name="Use these figures").dblclick()
    expect(page.locator(".st-key-scenario-name")).to_contain_text("edited")
    settle(page)
    runtime.fill("25m")
    drop(page, {"nodes.csv": "name,cpu,gpu\nn1,64,8\nn2,64,8\nn3,64,8\n"})
    expect(page.locator(".st-key-import-report")).to_contain_text("3 nodes")
    expect(runtime).to_have_value("25m")

    go_to(page, "Queues")
    upload(page, {"queues.yaml": QUEUES.replace("search", "speech")})
    expect(page.get_by_role("textbox", name="Runtime in root.speech")).to_be_visible()
    expect(page.get_by_role("textbox", name="Runtime in root.search")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Replace the first").dblclick()
    expect(page.get_by_role("textbox", name="Runtime in root.search")).to_have_count(0)
    expect(result).to_contain_text("1 pool")
    expect(page.locator(".st-key-import-report")).to_contain_text("3 nodes")
    expect(runtime).to_have_value("25m")
    expect(asks).to_have_value("3")


def test_pickers_outlast_accept_and_their_last_change_is_simulated(page, app_url):
    page.goto(f"{app_url}/files")
    drop(page, {"jobs.csv": "Job,Submitted,Duration,GPUs,Nodes\nddp,2026-03-01 10:00,90,16,2\n"})
    at_rest(page.get_by_role("button", name="Import with these columns")).dblclick()
    expect(page.get_by_test_id("stAlert")).to_contain_text("Choose the unit of Runtime")
    at_rest(page.get_by_role("button", name="hours")).dblclick()
    accept = page.get_by_role("button", name="Accept")
    expect(accept).to_have_count(2)
    at_rest(accept.last).dblclick()
    expect(accept).to_have_count(1)

    click(page.get_by_text("The columns of jobs.csv"))
    open_picker(page, "Unit of Runtime")
    page.get_by_role("option", name="minutes", exact=True).click()
    page.get_by_role("textbox", name="How often do the jobs").fill("20m")
    page.locator(".st-key-simulate button").click()
    expect(page.locator(".st-key-this-page")).to_have_text("Simulate")
    click(page.locator(".st-key-downloads").get_by_role("button"))
    scenario = parse_scenario(download(page, re.compile(r"\.yaml")))
    assert [(job.runtime, job.checkpoint_every) for job in scenario.jobs] == [(5400, 1200)]
    assert {each.what for each in standing(scenario)} == {"nodes"}
