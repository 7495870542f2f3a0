from engine import parse_scenario
from engine.scenario.forms.blocks import Row
from engine.scenario.forms.form import Form

SCENARIO = parse_scenario("{autoscaler: {kind: ray}, pools: [{name: p, resources: {cpu: 1}}]}")


def fields_in(blocks):
    return [one.address[2] for block in blocks if isinstance(block, Row) for one in block.inputs]


def test_rows_leave_out_settings_that_are_placed_or_skipped_or_that_no_chosen_system_reads():
    form = Form(SCENARIO, ("pools", 0))
    form.input("min")
    form.skip("max")
    assert fields_in(form.rows(["min", "max", "weight", "boot_time"], 2)) == ["boot_time"]
    assert fields_in(form.rows(["boot_time"], 2)) == []


def test_an_empty_input_shows_what_then_applies():
    form = Form(SCENARIO, ("pools", 0))
    assert "no limit" in form.input("max").placeholder
    assert form.input("boot_time").placeholder == "0s"
