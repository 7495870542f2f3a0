import json

from playwright.sync_api import expect


def settle(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def press(page, name):
    page.get_by_role("button", name=name).click()


def go_to(page, name):
    page.locator(".st-key-pages").get_by_role("link", name=name).click()
    expect(page.locator(".st-key-this-page")).to_have_text(name)
    settle(page)


def reload(page):
    """The address follows an edit a moment after the page does."""
    settle(page)
    page.wait_for_timeout(1500)
    page.reload()


def open_name(page):
    return page.locator(".st-key-scenario-name")


def payloads(files):
    """Names with text, or with plain data, as what a file input takes."""
    texts = {name: text if isinstance(text, str) else json.dumps(text) for name, text in files.items()}
    return [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in texts.items()]


def upload(page, files):
    page.locator(".st-key-upload").get_by_role("button").click()
    page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(payloads(files))


def enter(page, label, text):
    box = page.get_by_role("textbox", name=label)
    box.fill(text)
    box.press("Enter")


def share_link(page):
    page.locator(".st-key-share").get_by_role("button").click()
    return page.locator(".st-key-link-scenario code").inner_text()


def download(page, name):
    with page.expect_download() as started:
        press(page, name)
    return started.value.path().read_text()
