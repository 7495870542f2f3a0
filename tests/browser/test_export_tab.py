from playwright.sync_api import expect

from tests.browser.support import click, download, open_tab, payloads, settle
from tests.formats.support import QUEUES, changed_lines

TRACE = "name,queue,arrival,runtime,cpu\na,vision,0s,1m,1\nb,speach,0s,1m,1\n"


def test_made_up_queues_reach_the_file_only_when_asked_for_and_a_new_file_comes_with_a_warning(page, app_url):
    page.goto(f"{app_url}/files")
    settle(page)
    page.locator(".st-key-files input[type=file]").set_input_files(payloads({"queues.yaml": QUEUES, "t.csv": TRACE}))
    expect(page.locator(".st-key-import-report")).to_contain_text("Did you mean root.research.speech?")
    open_tab(page, "Export")
    left_out, result = page.locator(".st-key-export-left-out"), page.locator(".st-key-export-result")
    expect(left_out).to_contain_text("root.speach")
    expect(result).to_contain_text("Nothing has changed")
    assert download(page, "Download queues.yaml") == QUEUES

    click(left_out.get_by_text("Also write"))
    expect(result).to_contain_text("1 change")
    assert changed_lines(QUEUES, download(page, "Download queues.yaml")) == ["+- name: speach"]

    click(page.get_by_text("A new file", exact=True))
    expect(page.locator(".st-key-export-warning")).to_contain_text("your queues.yaml")
    expect(page.get_by_text("Add your own access lists")).to_be_visible()
    click(page.get_by_text("Your queues.yaml", exact=True))
    expect(result).to_contain_text("Nothing has changed")
