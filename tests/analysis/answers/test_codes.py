import re
from pathlib import Path

from engine.analysis.wording import because, systems  # noqa: F401  (it defines every reason)
from engine.simulation.causes import Cause
from engine.simulation.reasons import Reason
from tests.support import descendants

PAGE = Path(__file__).parents[3] / "docs/why.md"


REASONS = [each for each in descendants(Reason) if hasattr(each, "code")]


def test_the_manual_lists_every_code_and_no_other():
    tables = PAGE.read_text().partition("## Why is it pending?")[2]
    listed = {code for cell in re.findall(r"^\| (`.*?) \|", tables, re.MULTILINE) for code in re.findall(r"\w+", cell)}
    assert listed == {each.code for each in REASONS}


def test_every_reason_has_words():
    live = {each.__module__ + each.__name__: each for each in REASONS}  # `slots=True` leaves a first draft of a class.
    assert [each for each in live.values() if because.dispatch(each) is because.dispatch(Cause)] == []
