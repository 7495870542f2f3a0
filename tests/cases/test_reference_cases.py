"""Scenarios whose `expect` values were observed on the real YuniKorn and Ray, or worked out from the others' rules."""

from pathlib import Path

import pytest

from engine import load_scenario
from engine.analysis.expectations import differences
from tests.support import run_checked

CASES = sorted(Path(__file__).parent.glob("*/*.yaml"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_the_run_shows_what_the_case_expects(case):
    scenario = load_scenario(case)
    assert scenario.expect
    assert differences(run_checked(scenario)) == []
