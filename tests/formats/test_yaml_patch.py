"""Changing values in YAML text while the rest stays."""

import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from engine.formats.writing.edited_data import Embedded, changes, unshared
from engine.formats.writing.yaml_output import block
from engine.formats.writing.yaml_patch import patched
from engine.notation.yaml_text import read_yaml

UNTIDY = """\
# A heading
base: &base
      size: 4   # why four
      tags: [a,   "b", 'c']
      zone: &zone west

empty:
nothing: {}
groups:
  -
    name: first   # the dash is alone
    limits: { "CPU": 2 ,  "GPU": 1 }
  # about the second
  - <<: *base
    name: second
    size: 8
  - name: third
    zone: *zone
    script: |
      echo "- not a list"

      done
flush: &flush
- x
- - y
  - z
copy: *flush
spread: {
   one: 1,   # first
   two: [1, 2]
}
7: café ☕
last: end"""


def edited(text, change):
    old = read_yaml(text)
    new = unshared(old)
    change(new)
    return patched(text, [old], [new])


def test_a_changed_value_keeps_its_comment_and_its_quotes():
    def change(data):
        data["groups"][0]["limits"]["CPU"] = 16
        data["groups"][0]["name"] = "no"
        data[7] = "tea"

    expected = UNTIDY.replace('"CPU": 2', '"CPU": 16').replace("name: first", 'name: "no"').replace("café ☕", "tea")
    assert edited(UNTIDY, change) == expected


def test_a_new_key_is_indented_like_its_neighbours():
    result = edited(UNTIDY, lambda data: data["groups"][0].update(more={"a": 1}))
    assert result == UNTIDY.replace("1 }\n", "1 }\n    more:\n      a: 1\n")


def test_a_new_key_in_brackets_is_quoted_like_its_neighbours():
    result = edited(UNTIDY, lambda data: data["groups"][0]["limits"].update(TPU=4))
    assert result == UNTIDY.replace('"GPU": 1', '"GPU": 1, "TPU": 4')


def test_a_removed_entry_takes_its_lines_with_it():
    result = edited(UNTIDY, lambda data: data["groups"].pop(0))
    start, end = UNTIDY.index("  -\n"), UNTIDY.index("  # about")
    assert result == UNTIDY[:start] + UNTIDY[end:]


def test_a_change_to_an_anchor_does_not_reach_its_aliases():
    result = edited(UNTIDY, lambda data: data["base"].update(zone="east"))
    assert "zone: &zone east" in result
    assert "<<: *base" in result
    assert [group["zone"] for group in read_yaml(result)["groups"][1:]] == ["west", "west"]


@pytest.mark.parametrize(
    "text",
    [
        "data:\n  inner: |  # kept\n    a: 1 # one\n  \n    b: 2\n\nafter: 3\n",
        'data:\n  inner: "a: 1 # one\\nb: 2\\n"\nafter: 3\n',
        '{"data": {"inner": "a: 1 # one\\nb: 2\\n"}, "after": 3}',
    ],
)
def test_yaml_inside_a_string_is_changed_inside_that_string(text):
    result = edited(text, lambda data: data["data"].update(inner=Embedded(a=5, b=2)))
    assert result == text.replace("a: 1", "a: 5")


def test_only_the_changed_document_of_several_changes():
    text = "---\n# nothing\n---\na: 1\n--- # two\na: 1\n...\n"
    assert patched(text, [{"a": 1}, {"a": 1}], [{"a": 1}, {"a": 2}]) == text.replace("two\na: 1", "two\na: 2")


def test_changes_are_told_under_the_keys_of_the_file():
    old = {"queues": [{"name": "a", "max": {"x.y": 1}}, {"name": "b"}], "gone": 1}
    new = {"queues": [{"name": "a", "max": {"x.y": 2}, "new": {"n": "4Gi"}}]}
    assert list(changes(old, new)) == [
        "queues[a].max[x.y]: 1 is now 2.",
        "queues[a].new.n: set to 4Gi.",
        "queues: removed b.",
        "gone: removed.",
    ]


AWKWARD = st.sampled_from(["no", "1e3", "1:30", "010", "4Gi", "a: b", "# c", "it's", "x\ny", "*z", "", "~", "10%", "é"])
SCALARS = AWKWARD | st.integers(-2, 9) | st.booleans() | st.just(0.5)
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(AWKWARD, inner, max_size=2))


def collections_in(value):
    inner = value.values() if isinstance(value, dict) else value
    return [value, *(found for each in inner if isinstance(each, dict | list) for found in collections_in(each))]


@pytest.mark.parametrize("is_json", [False, True])
@given(st.data())
def test_any_edits_give_a_text_that_holds_the_edited_data(is_json, data):
    text = json.dumps(read_yaml(UNTIDY), indent=2) if is_json else UNTIDY
    old = read_yaml(text)
    new = unshared(old)
    for _ in range(data.draw(st.integers(1, 6))):
        target = data.draw(st.sampled_from(collections_in(new)))
        places = list(target) if isinstance(target, dict) else range(len(target))
        verb = data.draw(st.sampled_from(["add", "set", "remove"] if places else ["add"]))
        if verb == "remove":
            del target[data.draw(st.sampled_from(places))]
        elif verb == "set":
            target[data.draw(st.sampled_from(places))] = data.draw(VALUES)
        elif isinstance(target, dict):
            target[data.draw(AWKWARD)] = data.draw(VALUES)
        else:
            target.insert(data.draw(st.integers(0, len(target))), data.draw(VALUES))
    result = patched(text, [old], [new])
    assert (json.loads if is_json else read_yaml)(result) == new


@given(st.dictionaries(AWKWARD | st.text(max_size=5), VALUES | st.text(max_size=200)))
def test_text_stays_text_for_a_reader_of_yaml_1_1(value):
    assert yaml.safe_load(block(value)) == value
