from pages.widgets.streamlit_dom import SELECTORS
from tests.browser.support import click, close_menu, expect_value, go_to, open_tab

# Some elements are there only for a moment, so the page itself keeps watch.
WATCH = """(selectors) => {
    window.unmatched = new Map(Object.entries(selectors));
    new MutationObserver(() => {
        for (const [name, selector] of unmatched) if (document.querySelector(selector)) unmatched.delete(name);
    }).observe(document.body, { childList: true, subtree: true });
}"""
EXPOSE_SOCKET = """
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (data) { window.socket = this; send.call(this, data); };
"""


def test_every_private_selector_still_matches_something(page, app_url):
    page.add_init_script(EXPOSE_SOCKET)
    page.goto(f"{app_url}/files")
    page.evaluate(WATCH, SELECTORS)
    click(page.locator(".st-key-save").get_by_role("button"))
    page.get_by_role("button", name="Save preset").wait_for()
    close_menu(page)
    go_to(page, "Cluster")
    limit = page.get_by_role("textbox", name="Max nodes").first
    limit.fill("many")
    limit.press("Enter")
    go_to(page, "Simulate")
    click(page.get_by_role("button", name="Pin as baseline"))
    go_to(page, "Compare")
    open_tab(page, "Sweep and recommend")
    with page.expect_websocket():  # Streamlit shows its status while it connects again.
        page.evaluate("socket.close()")
    expect_value(lambda: page.evaluate("[...unmatched.keys()]"), [])
