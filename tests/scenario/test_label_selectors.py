import pytest

from engine.notation.label_selectors import format_selector, parse_selector, selects

LABELS = {"app": "web", "example.com/generation": "5", "blank": ""}


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("*", True),
        ("app=web", True),
        ("app == Web", False),
        ("app!=web", False),
        ("tier!=db", True),
        ("app in (api, web), !tier", True),
        ("app NOTIN (api,web)", False),
        ("tier notin (db)", True),
        ("blank=", True),
        ("blank,tier", False),
        ("example.com/generation>4", True),
        ("example.com/generation<5", False),
        ("app>4", False),
        ("tier<4", False),
    ],
)
def test_a_selector_holds_as_in_kubernetes_and_is_written_back_with_the_same_meaning(text, holds):
    selector = parse_selector(text)
    assert selects(selector, LABELS) == holds
    assert parse_selector(format_selector(selector)) == selector


@pytest.mark.parametrize("text", ["app: web", "app in a", "=web", "app=web,,tier", "generation>new"])
def test_text_that_is_no_selector_is_refused(text):
    with pytest.raises(ValueError, match=r"label selector|whole number"):
        parse_selector(text)
