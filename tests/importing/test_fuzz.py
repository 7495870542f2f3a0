"""A damaged file is refused by name, or gives a scenario that can be saved and run. Nothing else may happen."""

import contextlib
import json
import random

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from engine import ScenarioError, dump_scenario, parse_scenario
from engine.run import build
from engine.tables import preview
from tests.importing.support import FILES, fixture, imported

SOURCES = sorted(FILES.iterdir())
JUNK = [
    None,
    True,
    0,
    -1,
    0.5,
    1e30,
    10**25,
    float("nan"),
    "",
    "x",
    "0",
    "1e9",
    "root",
    "a.b",
    "[",
    "\ud800",
    "9" * 400,
]
JUNK += [[], {}, [None], [[1]], ["x"], {"a": {}}, {"name": []}, {"cpu": 0}, {"pods": 1}, "{}", "- a", 10**6, "1m"]
SCRAPS = [
    b"",
    b"\n",
    b",",
    b";",
    b'"',
    b"-",
    b": ",
    b"\t",
    b"\xff",
    b"0",
    b"e99",
    b".",
    b"/",
    b"&a ",
    b"*a",
    b"{",
    b"9" * 30,
]
SEEDS = st.integers(0, 2**32)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def with_wrong_values(path, chance):
    documents = list(yaml.safe_load_all(path.read_text(encoding="utf-8")))
    for holder, key in chance.sample(list(places(documents)), chance.randint(1, 2)):
        holder[key] = chance.choice(JUNK)
    return json.dumps(documents).encode()


def with_wrong_bytes(path, chance):
    content = path.read_bytes()
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(content) + 1)
        content = content[:start] + chance.choice(SCRAPS) + content[start + chance.choice([0, 0, 1, 3, 20, 10**6]) :]
    return content


def holds_up(content, chance):
    with contextlib.suppress(ScenarioError):
        preview("file1", content)
    others = [fixture(chance.choice(SOURCES).name)] * chance.randint(0, 1)
    try:
        scenario = imported(content, *others).scenario
    except ScenarioError as error:
        problems = error.problems
    else:
        assert parse_scenario(dump_scenario(scenario)) == scenario
        build(scenario).step()
        return
    assert all(problem.file and problem.message for problem in problems)


@pytest.mark.parametrize("path", [path for path in SOURCES if path.suffix != ".csv"], ids=lambda path: path.name)
@given(seed=SEEDS)
def test_a_wrong_value_anywhere_is_refused_or_read(path, seed):
    chance = random.Random(seed)
    holds_up(with_wrong_values(path, chance), chance)


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.name)
@given(seed=SEEDS)
def test_damaged_bytes_are_refused_or_read(path, seed):
    chance = random.Random(seed)
    holds_up(with_wrong_bytes(path, chance), chance)
