"""What axe-core holds against a page under WCAG 2.1, levels A and AA."""

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.browser.support import settle

ALL_RULES = {
    "runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"],
    "rules": {"empty-heading": {"enabled": True}, "heading-order": {"enabled": True}},
}
COLOUR_RULES = {"runOnly": ["color-contrast", "link-in-text-block"]}

# By rule, the elements of Streamlit's that may break it.
EXCUSED = {
    # st.code gives a block that scrolls no tabindex. Chromium and Firefox let the keyboard reach it all the same.
    "scrollable-region-focusable": "[data-testid=stCode] > pre",
}

_RUN = """async ([rules, excused]) => {
    const fading = document.getAnimations().filter((each) => each instanceof CSSTransition);
    await Promise.allSettled(fading.map((each) => each.finished));
    const { violations } = await axe.run({ ...rules, iframes: false, elementRef: true, resultTypes: ["violations"] });
    return violations.flatMap(({ id, nodes }) => nodes
        .filter(({ element }) => !(id in excused && element.matches(excused[id])))
        .map(({ html, failureSummary }) => ({ rule: id, html, remedy: failureSummary })));
}"""


def violations(frame, rules=ALL_RULES):
    if not frame.evaluate("'axe' in window"):
        frame.evaluate(AXE_SCRIPT)
    return frame.evaluate(_RUN, [rules, EXCUSED])


def expect_accessible(page):
    """Every rule in the theme that the dashboard has, and then the colours of the other, which it is left in."""
    settle(page)
    expect(page.locator("[aria-busy=true]:visible")).to_have_count(0)  # It is faded while it waits for the server.
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)  # Each stands for a widget whose script is on its way.
    found = violations(page)
    other = "light" if page.evaluate("matchMedia('(prefers-color-scheme: dark)').matches") else "dark"
    page.emulate_media(color_scheme=other)
    expect(page.get_by_test_id("stApp")).to_have_css("color-scheme", other)
    settle(page)
    found += violations(page, COLOUR_RULES)
    assert not found, "\n\n".join("\n".join(each.values()) for each in found)
