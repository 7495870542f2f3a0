"""The fixes that YuniKorn offers."""

import pytest

from engine import load_scenario, simulate
from tests.analysis.fixes.test_finder import fixes_by_code, offered
from tests.support import Mentions


@pytest.mark.parametrize(
    ("preset", "name", "at", "code"),
    [("yunikorn-2270", "owner", "55m", "preemption_spent"), ("yunikorn-2950", "pods", "1h", "phantom_usage")],
)
def test_a_replayed_bug_is_offered_the_upgrade_first_and_then_a_restart(preset, name, at, code):
    found = fixes_by_code(simulate(load_scenario(preset)), at, name)
    assert all(offered(for_answer)[0] == {"scheduler.bugs": []} for for_answer in found.values())
    assert found[code].fixes[1].change == Mentions("Restart", at)
