import pytest

from engine.charts.palette import PARENT_COLOUR, QUEUE_COLOURS, queue_colours
from engine.scenario.model.scenario import Scenario


def colours(*paths):
    return queue_colours(Scenario(scheduler={"queues": [{"path": path} for path in paths]}, jobs=[{"name": "j"}]))


def luminance(colour):
    channels = [byte / 255 for byte in bytes.fromhex(colour[1:])]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def test_leaves_get_the_palette_and_parents_grey():
    found = colours("root.a.x", "root.a.y", "root.b")
    assert [found[path] for path in ("root.a.x", "root.a.y", "root.b")] == list(QUEUE_COLOURS[:3])
    assert found["root"] == found["root.a"] == PARENT_COLOUR


@pytest.mark.parametrize("appended", ["root.d", "root.a.x", "root.b.y"])
def test_appending_a_queue_recolours_no_other_leaf(appended):
    paths = ("root.a", "root.b.x", "root.c")
    before, after = colours(*paths), colours(*paths, appended)
    assert all(after[path] == before[path] for path in before if not appended.startswith(f"{path}."))


def test_thirty_two_leaves_differ_and_none_vanishes_on_either_theme():
    leaves = set(colours(*(f"root.q{number}" for number in range(31))).values()) - {PARENT_COLOUR}
    assert len(leaves) == 32
    for background in ("#ffffff", "#10151c"):
        for colour in leaves:
            darker, lighter = sorted((luminance(colour), luminance(background)))
            assert (lighter + 0.05) / (darker + 0.05) >= 2, (colour, background)
