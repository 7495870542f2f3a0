import re

import pytest
from playwright.sync_api import expect

from engine.scenario.editing.paths import with_settings
from engine.scenario.storing.files import load_preset, parse_scenario, preset_names
from tests.browser.support import click, close_menu, in_view, open_tab, settle

GUARANTEE = "scheduler.queues[root.a].guaranteed.gpu"


def open_preset(page, name):
    click(page.get_by_role("button", name="Presets"))
    click(page.get_by_role("button", name=name))
    expect(page.locator(".st-key-scenario-name")).to_contain_text(name)
    settle(page)


def guarantee(page):
    return page.get_by_role("textbox", name="Guarantee of root.a (gpu)")


def enter(box, text):
    settle(box.page)
    box.fill(text)
    box.press("Enter")


def download(page):
    click(page.get_by_role("button", name="Download"))
    with page.expect_download() as started:
        page.get_by_role("button", name="Save gpu-preemption.yaml").click()
    close_menu(page)
    return started.value.path()


def upload(page, name, content):
    click(page.get_by_role("button", name="Upload"))
    settle(page)
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})


@pytest.fixture
def queues(page, app_url):
    """The Queues page, with the GPU preemption preset open."""
    page.goto(f"{app_url}/queues")
    open_preset(page, "GPU preemption")
    expect(guarantee(page)).to_have_value("100")
    return page


def test_a_deep_link_to_a_cold_server_gives_the_whole_page(page, cold_app_url):
    page.goto(f"{cold_app_url}/workload")
    expect(page.get_by_role("textbox", name="Name")).to_have_value(load_preset("three-teams").jobs[0].name)
    expect(page.locator(".st-key-top-bar").get_by_role("link")).to_contain_text(
        ["Simulate", "Cluster", "Queues", "Workload"]
    )
    expect(page).to_have_title("Workload · Scalescope")
    expect(page.get_by_role("button", name="Deploy")).to_have_count(0)


def test_an_edit_survives_moving_between_pages_even_without_enter(queues):
    guarantee(queues).fill("50")
    queues.get_by_role("link", name="Cluster").click()
    expect(queues.get_by_role("heading", name="Pool gpu")).to_be_visible()
    queues.get_by_role("link", name="Queues").click()
    expect(guarantee(queues)).to_have_value("50")
    expect(queues.locator(".queue-tree")).to_contain_text("Guaranteed 50 GPUs")


def test_a_row_can_be_filled_in_from_the_keyboard_at_typing_speed(queues):
    guarantee(queues).select_text()
    for text in ("400", "500"):
        queues.keyboard.type(text, delay=150)
        queues.keyboard.press("Tab")
    expect(queues.locator(".queue-tree")).to_contain_text("Guaranteed 400 GPUs")
    expect(queues.locator(".queue-tree")).to_contain_text("Max 500 GPUs")


def test_a_bad_value_stays_beside_its_message_and_the_last_good_scenario_is_kept(queues):
    enter(guarantee(queues), "400")
    expect(queues.get_by_role("alert")).to_contain_text(re.compile(r"Guarantee of root.a \(gpu\): 400 GPUs.*300 GPUs"))
    expect(guarantee(queues)).to_have_value("400")
    assert parse_scenario(download(queues).read_bytes()) == load_preset("gpu-preemption")
    queues.get_by_role("button", name="1 not applied").click()
    queues.get_by_role("button", name="Discard").click()
    expect(guarantee(queues)).to_have_value("100")


def test_the_yaml_view_and_the_forms_edit_the_same_scenario(queues):
    enter(guarantee(queues), "50")
    open_tab(queues, "YAML")
    box = queues.get_by_role("textbox", name="Scenario as YAML")
    text = box.input_value()
    assert "guaranteed: {gpu: 50}" in text
    box.fill(text.replace("guaranteed: {gpu: 50}", "guaranteed: {gpu: lots}"))
    box.press("Control+Enter")
    expect(queues.get_by_role("alert")).to_contain_text(f'{GUARANTEE}: "lots" is not an amount')
    box.fill(text.replace("guaranteed: {gpu: 50}", "guaranteed: {gpu: 75}"))
    queues.get_by_role("button", name="Apply").click()
    expect(queues.get_by_role("alert")).to_have_count(0)
    open_tab(queues, "Queues and scheduler")
    expect(guarantee(queues)).to_have_value("75")


def test_a_downloaded_scenario_can_be_uploaded_again(queues):
    guarantee(queues).fill("50")
    saved = download(queues).read_bytes()
    assert parse_scenario(saved) == with_settings(load_preset("gpu-preemption"), {GUARANTEE: 50})
    open_preset(queues, "A Ray burst")
    upload(queues, "saved.yaml", saved)
    expect(guarantee(queues)).to_have_value("50")


def test_a_broken_upload_names_the_file_and_line_and_changes_nothing(queues):
    upload(queues, "broken.yaml", b"pools:\n  - {name: a, resources: {cpu: 1}, min: -1}\n")
    expect(queues.get_by_role("alert")).to_contain_text("broken.yaml was not opened")
    expect(queues.get_by_role("alert")).to_contain_text("line 2, pools[a].min: -1 is too small")
    expect(guarantee(queues)).to_have_value("100")


def test_undo_brings_back_edits_that_a_preset_replaced(queues):
    enter(guarantee(queues), "50")
    expect(queues.locator(".queue-tree")).to_contain_text("Guaranteed 50 GPUs")
    open_preset(queues, "A Ray burst")
    expect(queues.get_by_text("brings back your edits to GPU preemption")).to_be_visible()
    queues.get_by_role("button", name="Undo").click()
    expect(guarantee(queues)).to_have_value("50")


def test_names_stay_text_in_headings_and_in_the_tree(page, app_url):
    name = "<b>x</b> **y** :smile: $z$ www.example.com https://example.com a@example.com `c`"
    content = f"autoscaler: {{kind: ray}}\npools: [{{name: '{name}', resources: {{cpu: 1}}}}]\n"
    content += "jobs: [{name: j, queue: '<i>q</i>'}]"
    page.goto(f"{app_url}/cluster")
    upload(page, "names.yaml", content.encode())
    heading = page.get_by_role("heading", name="Pool <b>")
    assert heading.inner_text().replace("\u2060", "") == f"Pool {name}"
    expect(heading.locator("a, b, strong, code")).to_have_count(0)
    page.get_by_role("link", name="Queues").click()
    expect(page.locator(".queue-tree")).to_contain_text("<i>q</i>")


def choose(page, label, option):
    in_view(page.get_by_role("combobox", name=label).first).click()
    page.get_by_role("option", name=option).click()
    settle(page)


def test_the_vertex_ceiling_is_shown_and_raised(page, app_url):
    page.goto(f"{app_url}/cluster")
    open_preset(page, "The Vertex AI ceiling")
    ceiling = page.locator(".st-key-editor")
    expect(ceiling).to_contain_text("Node ceiling: 16")
    ceiling.get_by_role("button", name="Add 1 node to pool worker").click()
    expect(ceiling).to_contain_text("Node ceiling: 32")
    expect(page.get_by_role("textbox", name="Nodes at the start")).to_have_value("16")


def test_a_pool_goes_to_karpenter_takes_a_requirement_and_leaves_again(page, app_url):
    page.goto(f"{app_url}/cluster")
    open_preset(page, "The Vertex AI ceiling")
    choose(page, "Autoscaler", "Karpenter")
    expect(page.get_by_text("custom machine")).to_be_visible()
    choose(page, "Machine type", "Any that meets")
    click(page.get_by_role("button", name="Add a requirement"))
    page.get_by_role("menuitem", name="instance-family").click()
    expect(page.get_by_text("May buy 6 instance types")).to_be_visible()
    choose(page, "Autoscaler", "Cluster Autoscaler")
    expect(page.get_by_text("like g5g.2xlarge")).to_be_visible()
    page.get_by_role("button", name="Undo the switch").click()
    expect(page.get_by_text("May buy 6 instance types")).to_be_visible()


def test_every_preset_is_in_view_in_the_menu(page, app_url):
    page.goto(f"{app_url}/cluster")
    click(page.get_by_role("button", name="Presets"))
    for name in preset_names():
        expect(page.locator(f".st-key-preset-{name.replace('.', '-')} button")).to_be_in_viewport(ratio=1)
