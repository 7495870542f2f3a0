"""A cluster's dump and a person's own manifests on the Files page."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.support import click, payloads, settle
from tests.kubernetes.manifests.support import as_list, dumped, node

UNBOUND = {"type": "PodScheduled", "status": "False", "message": "0/1 nodes are available: unbound *claims* | <b>"}
RUNNING = node("n1"), dumped("web-1", "n1", "Deployment/web")
SHOP = (Path(__file__).parents[2] / "docs/examples/shop.yaml").read_text("utf-8")


def drop(page, files):
    settle(page)
    page.locator(".st-key-files input[type=file]").first.set_input_files(payloads(files))


def test_a_table_gets_the_command_and_the_dump_is_checked_against_the_simulation(page, app_url):
    page.goto(f"{app_url}/files")
    expect(page.locator(".st-key-dump-command")).to_contain_text("> cluster.json")
    drop(page, {"cluster.json": "NAME    READY   STATUS    RESTARTS   AGE\nweb-1   1/1     Running   0          3d\n"})
    expect(page.get_by_role("alert")).to_contain_text("kubectl get")
    drop(page, {"cluster.json": as_list(*RUNNING)})
    verdict = page.locator(".st-key-import-agreement")
    expect(verdict).to_contain_text("agrees with the dump about every pod")
    drop(page, {"more.json": as_list(dumped("db", status={"conditions": [UNBOUND]}))})
    expect(verdict.get_by_role("row").last).to_contain_text(["default/db"])
    expect(verdict.get_by_role("cell").nth(1)).to_contain_text("unbound *claims* | <b>")
    expect(verdict.get_by_role("cell").nth(2)).to_contain_text("placed on n1")
    click(page.locator(".st-key-simulate").get_by_role("button"))
    expect(page.locator("[data-figure=pending]")).to_contain_text("2 running")


def test_dropped_manifests_are_what_the_export_writes_into(page, app_url):
    page.goto(f"{app_url}/files")
    drop(page, {"shop.yaml": SHOP})
    expect(page.locator(".st-key-import-report")).to_contain_text("The scheduler is kube-scheduler")
    click(page.get_by_role("tab", name="Export"))
    expect(page.locator(".st-key-export-result")).to_contain_text("Nothing has changed in shop.yaml")
    expect(page.locator(".st-key-export-text")).to_contain_text("# one in each zone")
