from playwright.sync_api import expect

from tests.browser.conftest import ROOT
from tests.browser.support import download, go_to, open_tab, payloads, seek, settle, wait_for_fixes
from tests.formats.support import changed_lines

QUEUES = (ROOT / "docs/examples/kueue-queues.yaml").read_text("utf-8")
# Vision owns 16 GPUs and may borrow 4, so the second job waits although speech leaves 16 idle.
TRACE = "name,queue,arrival,runtime,count,gpu\ndetector,vision,0s,2h,2,8\nsegmenter,vision,5m,1h,1,8\n"


def test_queues_and_a_trace_are_uploaded_a_wait_is_explained_and_the_fixed_cluster_queue_is_downloaded(page, app_url):
    page.goto(f"{app_url}/files")
    settle(page)
    page.locator(".st-key-files input[type=file]").set_input_files(payloads({"queues.yaml": QUEUES, "t.csv": TRACE}))
    expect(page.locator(".st-key-import-report")).to_be_visible()
    go_to(page, "Simulate")
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    seek(page, 600)
    vision = '[data-key="root.research.vision"]'
    expect(page.locator(f"[data-chart=pending] {vision} .held")).to_have_text("1")

    panel = page.locator(".why-panel")
    panel.get_by_role("button", name="segmenter pending?").click()
    expect(panel.locator(".lead")).to_contain_text("borrowing limit")
    wait_for_fixes(page)
    panel.locator(".fix", has_text="borrowing limit").first.get_by_role("button", name="Apply").click()
    expect(page.locator("[data-figure=pending] .value")).to_have_text("0")
    expect(page.locator(f"[data-chart=use] {vision} .borrowed")).to_have_text("8")

    go_to(page, "Files")
    open_tab(page, "Export")
    changed = download(page, "Download queues.yaml")
    assert changed_lines(QUEUES, changed) == ["-borrowingLimit: 4", "+borrowingLimit: 8"]
    assert "# agreed in May" in changed
