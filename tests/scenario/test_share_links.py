import base64
import random
import zlib
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import load_scenario, parse_scenario, preset_names, simulate
from engine.machines.catalogue import accelerator_prices, catalogue
from engine.notation.errors import ScenarioError
from engine.notation.limits import MAX_UNPACKED_BYTES
from engine.scenario.checks.validation import to_data
from engine.scenario.imported.stand_ins import standing
from engine.scenario.storing.link_tokens import MAX_LINK_CHARACTERS, pack, unpack
from engine.scenario.storing.share_links import Shared, read_share_link
from tests.strategies import scenarios

STORED = Path(__file__).parents[1] / "stored"
QUERY = urlsplit((STORED / "share-link-1.txt").read_text().strip()).query
TOKEN = dict(parse_qsl(QUERY))["scenario"]
PLAIN_DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
)


def read(query):
    return read_share_link(dict(parse_qsl(query, keep_blank_values=True)))


def sealed(deflated):
    """A token with a right checksum round any bytes."""
    body = base64.urlsafe_b64encode(deflated).rstrip(b"=")
    return f"1.{body.decode()}.{zlib.crc32(body):08x}"


def test_a_scenario_file_of_format_1_still_opens_and_runs():
    scenario = load_scenario(STORED / "scenario-1.yaml")
    assert scenario.name == "Stored in format 1 · équipe"
    assert [each.path for each in standing(scenario)] == ["pools[gpu].boot_time", "jobs[train]"]
    queues = simulate(scenario).snapshot("6m")["queues"]
    assert (queues["root.vision"]["running"], queues["root.search"]["running"]) == (4, 8)


def test_every_machine_and_gpu_that_a_scenario_of_format_1_can_name_is_still_in_the_catalogue():
    shipped = {*catalogue(parse_scenario("name: empty")), *accelerator_prices()}
    assert set((STORED / "catalogue-1.txt").read_text().split()) <= shipped


def test_a_share_link_of_format_1_still_opens():
    assert read(QUERY) == Shared(load_scenario(STORED / "scenario-1.yaml"), 310_000, 34)


@pytest.mark.parametrize("name", preset_names())
def test_every_preset_fits_a_link_and_comes_back_the_same(name):
    scenario = load_scenario(name)
    query = f"at=5&scenario={pack(to_data(scenario))}"
    assert len(query) < MAX_LINK_CHARACTERS - 200
    assert read(query) == Shared(scenario, 5, None)


@given(scenarios())
def test_any_scenario_comes_back_the_same(scenario):
    assert read_share_link({"scenario": pack(to_data(scenario))}).scenario == scenario


@given(PLAIN_DATA)
def test_any_plain_data_comes_back_the_same(data):
    assert unpack(pack(data)) == data


def test_a_link_that_is_cut_off_anywhere_says_so():
    for length in range(len("at"), len(QUERY)):
        with pytest.raises(ScenarioError, match=r"cut off before its end\. Copy the whole link"):
            read(QUERY[:length])


@pytest.mark.parametrize("spoil", ["{}).", "{}>", " {} ", "{}\u200b"])
def test_what_mail_and_chat_add_to_a_link_is_passed_over(spoil):
    wrapped = "\r\n".join(TOKEN[start : start + 72] for start in range(0, len(TOKEN), 72))
    assert unpack(spoil.format(wrapped)) == unpack(TOKEN)


def test_a_link_with_changed_characters_never_opens_as_another_scenario():
    chance, whole, refused = random.Random(0), unpack(TOKEN), 0
    for _ in range(2000):
        start = chance.randrange(len(TOKEN))
        put = "".join(chance.choices("AZaz09-_.%= é\0", k=chance.randrange(3)))
        try:
            assert unpack(TOKEN[:start] + put + TOKEN[start + chance.randrange(3) :]) == whole
        except ScenarioError:
            refused += 1
    assert refused > 1500


@given(st.binary(max_size=60), st.booleans())
def test_bytes_that_are_no_scenario_are_refused_whatever_their_checksum(content, deflate):
    with pytest.raises(ScenarioError):
        read_share_link({"scenario": sealed(zlib.compress(b"[" + content) if deflate else content)})


@given(st.data())
def test_a_scenario_with_any_value_put_anywhere_opens_or_is_refused(data):
    holder = whole = unpack(TOKEN)
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not isinstance(holder[key], dict | list) or data.draw(st.integers(0, 3)) == 0:
            break
        holder = holder[key]
    holder[key] = data.draw(PLAIN_DATA)
    try:
        scenario = read_share_link({"scenario": pack(whole)}).scenario
    except ScenarioError:
        return
    assert read_share_link({"scenario": pack(to_data(scenario))}).scenario == scenario


@pytest.mark.parametrize(
    ("token", "message"),
    [
        (pack({"description": " " * MAX_UNPACKED_BYTES}), "unpacks to more than 2 MiB. Ask its sender for the file"),
        (sealed(zlib.compress(b"[" * 100_000)), "damaged"),
        (sealed(zlib.compress(b'{"seed": NaN}')), "damaged"),
        (sealed(zlib.compress(b'{"name": "\\ud800"}')), "damaged"),
        (f"2{TOKEN[1:]}", "version 2, from a newer release. Upgrade"),
        (pack({"format": 2}), "format"),
    ],
    ids=["oversized", "deep", "not a number", "half a character", "newer link", "newer scenario"],
)
def test_a_refusal_names_its_cause(token, message):
    with pytest.raises(ScenarioError, match=message):
        read_share_link({"scenario": token})


@pytest.mark.parametrize("moment", ["-1", "1.2.3", "1e9", "9" * 30, "٣"])
def test_a_moment_that_is_no_moment_is_refused(moment):
    with pytest.raises(ScenarioError, match="damaged"):
        read_share_link({"at": moment, "scenario": TOKEN})
