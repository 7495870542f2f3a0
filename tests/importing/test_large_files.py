"""Dumps that are read in pieces, or gzipped, give what small ones give, and their faults are placed as exactly."""

import gzip
import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from engine import ScenarioError
from engine.formats import Report, file_text
from engine.formats import documents as reading
from engine.formats.json_text import json_documents
from engine.importing import files
from engine.kubernetes.manifests import listed_pods
from engine.notation.yaml_text import lines_of
from tests.importing.support import imported, jobs, refusal
from tests.kubernetes.manifests.support import as_list, container, dumped, node, read

OBJECTS = [
    *(node(f"n{number}", {"room": "上 café 🚀"}) for number in range(3)),
    *(dumped(f"web-{number}", f"n{number % 3}", "Deployment/web", cpu="100m", namespace="shop") for number in range(6)),
    dumped("last", "n0", cpu="250m", namespace="shop"),
]
JSON = json.dumps(json.loads(as_list(*OBJECTS)), indent=4, ensure_ascii=False)
YAML = yaml.safe_dump({"apiVersion": "v1", "items": OBJECTS, "kind": "List"}, allow_unicode=True)
VALUES = st.recursive(
    st.sampled_from([0, 1, 1.0, True, None, "1", ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(file_text, "_LARGE_BYTES", 1000)
    monkeypatch.setattr(file_text, "_PIECE_BYTES", 200)
    monkeypatch.setattr(reading, "_BATCH_CHARACTERS", 500)


def line_with(text, part):
    return text[: text.index(part)].count("\n") + 1


@pytest.mark.parametrize("text", [JSON, f"\u276f kubectl get pods -o json\nWarning: old\n{JSON}", YAML], ids=len)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_large_dump_gives_the_same_scenario_however_it_is_saved(text, pack, encoding, monkeypatch):
    scenario = imported(pack(f"\ufeff{text}".replace("\n", "\r\n").encode(encoding))).scenario
    monkeypatch.undo()
    assert scenario == read(*OBJECTS).scenario
    assert scenario.pools[0].labels["room"] == "上 café 🚀"


@pytest.mark.parametrize("text", [JSON, YAML], ids=["JSON", "YAML"])
def test_a_bad_value_is_named_by_its_line_its_field_and_its_object(text):
    place = f"line {line_with(text, '250m')}, items[9].spec.containers[0].resources.requests.cpu (Pod shop/last)"
    assert refusal(text.replace("250m", "lots")).startswith(f'file1: {place}: "lots" is not an amount')


def test_of_two_long_lists_with_nothing_between_them_the_last_counts_as_the_report_says():
    [document] = reading.documents("", YAML + YAML.replace("name: last", "name: later"), Report())
    assert document.value["items"][-1]["metadata"]["name"] == "later"


def test_a_bad_value_in_a_later_replica_is_not_taken_for_the_first_ones():
    text = as_list(*OBJECTS, dumped("web-6", "n0", "Deployment/web", cpu="lots", namespace="shop"))
    assert "(Pod shop/web-6)" in refusal(text)


def test_a_pod_with_a_huge_number_where_nothing_reads_it_imports():
    assert read(node("n0"), dumped("p", "n0", activeDeadlineSeconds=10**30)).agreement.pods == 1


def test_broken_json_is_placed_and_one_that_is_cut_off_is_called_so():
    line = line_with(JSON, "250m")
    assert f"line {line}, items[9]: This is not valid JSON: expecting value" in refusal(JSON.replace('"250m"', "x"))
    assert f"line {line}, items[9]: This is not valid JSON: it ends in the middle" in refusal(JSON.split("50m")[0])
    assert "cut off" in refusal(gzip.compress(JSON.encode())[:-20])


def test_files_are_refused_by_their_unpacked_size_and_json_without_its_indentation(monkeypatch):
    monkeypatch.setattr(file_text, "MAX_JSON_BYTES", len(JSON) // 2)
    monkeypatch.setattr(file_text, "MAX_TEXT_BYTES", len(YAML) // 2)
    assert imported(JSON).agreement.pods == 7
    assert "not counting indentation" in refusal(JSON + JSON)
    assert "-o json" in refusal(YAML)
    monkeypatch.setattr(files, "MAX_IMPORT_BYTES", len(JSON) // 2)
    assert "An import takes at most" in refusal(gzip.compress(JSON.encode()))


@given(st.lists(VALUES, max_size=4), st.data())
def test_json_is_read_and_placed_as_the_plain_parsers_do(items, data):
    text = json.dumps(whole := {"kind": "List", "items": items, "last": items[-1:]}, indent=1)
    [document] = json_documents("", text)
    assert json.dumps(document.value) == json.dumps(whole)
    location = (data.draw(st.sampled_from([*whole])), *data.draw(st.lists(st.sampled_from([0, 1, "a", "b"]))))
    assert [document.source.line_of(location)] == lines_of(text, [location])
    with pytest.raises(ScenarioError, match="not valid JSON"):
        list(json_documents("", text[: data.draw(st.integers(1, len(text) - 1))]))


def test_replicas_are_read_once_unless_they_differ_in_what_could_matter(monkeypatch):
    def replica(number, annotations=None, **spec):
        token = f"kube-api-access-x{number}x{number}x"
        own = {"uid": f"u{number}", "annotations": {"cni.projectcalico.org/podIP": str(number)} | (annotations or {})}
        spec = {"volumes": [{"name": token}], "containers": [container(volumeMounts=[{"name": token}])], **spec}
        return dumped(f"web-{number}", f"n{number % 3}", "Deployment/web", metadata=own, **spec)

    calls, sized_job = [], listed_pods.sized_job
    monkeypatch.setattr(listed_pods, "sized_job", lambda *given: calls.append(1) or sized_job(*given))
    odd = replica(3, priority=5), replica(4, {"karpenter.sh/do-not-disrupt": "true"})
    found = jobs(read(*OBJECTS[:3], *map(replica, range(3)), *odd)).values()
    assert (sorted(job.count for job in found), len(calls)) == ([1, 1, 3], 3)
