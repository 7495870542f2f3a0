import csv
import io
import json

import pytest
from hypothesis import given

from engine import load_scenario, parse_scenario, simulate
from engine.analysis.comparing import Comparison, Result, on_one_workload
from engine.analysis.comparing.links import Pin, pins_data, read_pins
from engine.analysis.comparing.settings import differing_settings
from engine.analysis.comparing.tables import figure_tables, headlines, settings_table
from engine.notation.errors import ScenarioError
from engine.scenario.editing.paths import with_settings
from engine.scenario.imported.stand_ins import marked
from engine.scenario.model.figures import figure
from engine.scenario.storing.link_tokens import pack, unpack
from tests.strategies import scenarios
from tests.support import Mentions

WAVES = parse_scenario("""
    name: Waves
    duration: 1h
    autoscaler: {kind: ray, idle_timeout: 10m}
    pools: [{name: n, resources: {cpu: 1}, max: 4, boot_time: 2m, price_per_hour: 6}]
    jobs:
      - {name: a, queue: root.a, count: 4, runtime: {distribution: uniform, min: 1m, max: 2m},
         repeat: {every: 10m, times: 4}}
""")


def compared(*variants, base=WAVES):
    given = [base, *(with_settings(base, each) for each in variants)]
    results = [Result.of(simulate(each)) for each in on_one_workload(given)]
    return Comparison(results, seeds=[each.seed for each in given])


def headline(comparison, number=1):
    return {figure.name: cell for figure, cell in headlines(comparison, comparison.entries[number])}


def differences(*variants, base=WAVES):
    found = differing_settings([base, *(with_settings(base, each) for each in variants)])
    return {each.path: each.values for each in found}


def test_a_shorter_idle_timeout_is_cheaper_and_slower_and_the_run_is_named_for_it():
    comparison = compared({"autoscaler.idle_timeout": "1m"})
    cells = headline(comparison)
    assert comparison.entries[1].name == "Autoscaler: idle timeout 10m \u2192 1m"
    assert (cells["cost"].verdict, cells["wait_mean"].verdict, cells["undone"].change) == ("better", "worse", "")
    assert comparison.notes() == []


def test_a_change_is_told_in_the_figures_unit_and_as_a_share_of_the_baseline():
    comparison = compared({"pools[n].price_per_hour": 3})
    half = comparison.baseline.figures["cost"] / 2
    assert headline(comparison)["cost"].change == f"\u2212${half:.2f} (\u221250%)"
    assert comparison.to_data()["runs"][1]["change"]["cost"] == pytest.approx(-half)


@pytest.mark.parametrize(
    ("variant", "words"),
    [
        ({"pools[n].max": 0}, Mentions("B", "less work", "16 tasks", "0")),
        ({"jobs[a].count": 1}, Mentions("B", "given less work")),
        ({"jobs[a].runtime": "1s"}, Mentions("B", "given less work")),
        ({"actions": [{"at": "9m", "do": "cancel", "job": "a"}]}, Mentions("B", "given less work")),
        ({"duration": "9m"}, Mentions("B", "given less work")),
    ],
)
def test_doing_less_never_looks_like_a_win(variant, words):
    comparison = compared(variant)
    cost = headline(comparison)["cost"]
    assert cost.value < comparison.baseline.figures["cost"]
    assert (cost.verdict, cost.remark) == ("", "less work")
    assert comparison.notes()[0] == words
    cells = [cell for table in figure_tables(comparison, "cpu") for row in table.rows for cell in row.cells]
    assert "better" not in {cell.verdict for cell in cells}


def test_work_not_done_stands_in_every_table_of_costs_or_waits():
    for table in figure_tables(compared({"pools[n].max": 0}), "cpu"):
        assert "undone" in table.csv()


def test_another_seed_gives_way_to_the_baselines_and_that_is_said():
    comparison = compared({"seed": 7})
    assert comparison.entries[1].figures == comparison.baseline.figures
    assert comparison.notes()[0].startswith("B ran on the baseline's seed, 0")
    assert simulate(with_settings(WAVES, {"seed": 7})).summary() != simulate(WAVES).summary()


def test_another_autoscaler_gets_the_same_random_work():
    comparison = compared({"autoscaler.kind": "karpenter", "jobs[a].queue": None}, {"autoscaler.version": "1.3"})
    assert (
        len(
            {
                entry.figures["resource_hours"]["cpu"] - entry.figures["lost_hours"]["cpu"]
                for entry in comparison.entries
            }
        )
        == 1
    )


def test_runs_of_different_lengths_get_a_caveat():
    (caveat,) = compared({"autoscaler.idle_timeout": "1m"}, base=with_settings(WAVES, {"duration": None})).notes()
    assert caveat.startswith("The runs differ in length")


def test_a_run_without_prices_gets_a_caveat_only_beside_one_that_has_them():
    free = {"pools[n].price_per_hour": 0}
    assert compared(free).notes() == [Mentions("B", "no price")]
    assert compared({}, base=with_settings(WAVES, free)).notes() == []


def test_only_settings_that_differ_are_listed_with_defaults_written_out():
    found = differences(
        {"pools[n].min": 1, "name": "Other"}, {"jobs[a].resources.memory": "2Gi"}, {"scheduler.kind": "ray"}
    )
    assert found == {"pools[n].min": (0, 1, 0, 0), "jobs[a].resources.memory": (None, None, "2Gi", None)}


def test_entries_are_matched_by_name_and_actions_by_what_they_say():
    first, second = ({"at": at, "do": "scale", "pool": "n", "to": 1} for at in ("1m", "2m"))
    base = with_settings(WAVES, {"actions": [second]})
    pools = [{"name": "m", "resources": {"gpu": 1}}, WAVES.pools[0].model_dump()]
    assert differences({"actions": [first, second], "pools": pools}, base=base) == {
        "pools[m]": (None, {"resources": {"gpu": 1}}),
        "actions[0]": (None, first),
    }


def test_another_order_of_jobs_is_a_difference():
    base = with_settings(WAVES, {"jobs": [{"name": "a"}, {"name": "b"}]})
    assert list(differences({"jobs": [{"name": "b"}, {"name": "a"}]}, base=base)) == ["jobs"]


@given(scenarios("yunikorn", "karpenter"), scenarios("yunikorn", "cluster-autoscaler"))
def test_any_two_scenarios_compare_and_each_listed_setting_really_differs(first, second):
    comparison = Comparison([Result.of(simulate(each)) for each in (first, second)])
    assert all(each.values[0] != each.values[1] for each in comparison.settings)
    assert "autoscaler.kind" in json.loads(json.dumps(comparison.to_data()))["settings"]
    for table in [settings_table(comparison), *figure_tables(comparison, comparison.main_resource())]:
        assert {len(row.cells) for row in table.rows} == {len(table.header)}


def test_the_queues_shares_and_the_idle_share_add_up_to_the_cost_in_the_csv():
    comparison = compared({"jobs[a].queue": "root.b"})
    rows = list(csv.DictReader(io.StringIO(figure_tables(comparison, "cpu")[1].csv())))
    for entry in comparison.entries:
        mine = [row for row in rows if row["run"] == entry.label and row["cost"]]
        assert sum(float(row["cost"]) for row in mine) == pytest.approx(entry.figures["cost"])
        assert sum(float(row["cost_share"]) for row in mine) == pytest.approx(1)


def test_a_stand_in_is_marked_until_it_is_replaced():
    comparison = compared({"pools[n].boot_time": "1m"}, base=marked(WAVES, ["pools[n].boot_time"]))
    (row,) = settings_table(comparison).rows
    assert [cell.remark for cell in row.cells[1:]] == ["stand-in", ""]
    assert "A: Baseline (rests on stand-ins)" in figure_tables(comparison, "cpu")[0].csv()


def test_a_link_brings_back_the_pins_their_names_and_the_open_scenario():
    pins, opened = [Pin(WAVES, "Today"), Pin(with_settings(WAVES, {"seed": 1}))], with_settings(WAVES, {"seed": 2})
    assert read_pins(unpack(pack(pins_data(pins, opened)))) == (pins, opened)


def test_a_link_of_version_1_still_opens():
    token = (
        "1.eJylzDEKgDAMBdC7_LmL4pRzuEmHUCMINimtglJ6d3Vzd3-8irSqygyaKpSjgDDazBccShDlvBqoYrEceQd1Dsls"
        "K1-vj81S7MhByotDOh7ZHCKfoL751ryDJdGf1fBWN7KhOqE.02d9dfe6"
    )
    (pin,), opened = read_pins(unpack(token))
    assert (pin.name, pin.scenario.pools[0].max, opened.pools[0].max) == ("Today", 2, 4)


@pytest.mark.parametrize(
    "data",
    [[], {}, {"pinned": "x"}, {"pinned": [{"name": 1, "scenario": {}}]}, {"pinned": [{"name": "", "scenario": {}}] * 5},
     {"pinned": [], "open": {"pools": 1}}],
)  # fmt: skip
def test_a_link_of_another_shape_is_refused(data):
    with pytest.raises(ScenarioError):
        read_pins(data)


def test_figures_have_the_systems_own_words_and_start_with_a_capital():
    def title(*names):
        comparison = Comparison([Result.of(simulate(load_scenario(name, {"duration": "1m"}))) for name in names])
        return comparison.worded(figure("below_guarantee")).title

    kueue = "kuberay-cold-start"
    assert (title("gpu-preemption"), title(kueue)) == ("Time below guarantee", "Time below nominal quota")
    assert title(kueue, "gpu-preemption") == "Time below guarantee or nominal quota"
    assert [figure(f"resource_hours.{name}").title for name in ("pods", "pod-eni")] == ["Pod-hours", "pod-eni-hours"]
