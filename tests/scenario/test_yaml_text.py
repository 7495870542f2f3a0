"""A file without anchors or tags is read in one pass, which must give what PyYAML's own way gives."""

import pytest

from engine.notation.errors import ScenarioError
from engine.notation.yaml_text import read_yaml

VALUES = """
plain: [1, "1", '1', -2.5, 1e3, 010, 1:30, no, true, "true", ~, null, "", .inf, 2026-01-01, "<<"]
empty:
nested: [{a: [], b: {}}, [[1], [1]]]
text: |
  12
"""


def test_an_anchor_changes_none_of_a_files_values():
    plain, anchored = read_yaml(VALUES), read_yaml(VALUES.replace("plain:", "plain: &unused"))
    assert repr(plain) == repr(anchored)
    assert plain["plain"][:9] == [1, "1", "1", -2.5, "1e3", "010", "1:30", "no", True]


@pytest.mark.parametrize("text", ["{a: 1, a: 2}", "{1: x, '1': y}", "a: 1\n---\nb: 2", "[" * 31 + "]" * 31, "{[a]: 1}"])
def test_a_file_without_anchors_is_refused_like_any_other(text):
    with pytest.raises(ScenarioError):
        read_yaml(text)
