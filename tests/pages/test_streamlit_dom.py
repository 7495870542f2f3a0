import re
from importlib.metadata import version
from pathlib import Path

from pages.widgets.streamlit_dom import SELECTORS

ROOT = Path(__file__).parents[2]
SOURCES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [*ROOT.glob("pages/**/*"), *ROOT.glob("engine/charts/player/*")]
    if path.suffix in (".css", ".js", ".py")
}


def test_only_one_file_names_streamlits_private_dom():
    private = re.compile(r"data-testid|dataset\.testid|data-baseweb|st-emotion|\bst[A-Z]")
    assert [name for name, text in SOURCES.items() if private.search(text)] == ["pages/widgets/streamlit_dom.py"]


def test_styles_and_scripts_use_every_listed_selector_and_no_other():
    texts = [text for name, text in SOURCES.items() if not name.endswith(".py")]
    assert {name for text in texts for name in re.findall(r":--([a-z-]+)", text)} == set(SELECTORS)


def test_only_the_minor_release_that_is_tested_can_be_installed():
    major, minor = map(int, version("streamlit").split(".")[:2])
    assert f"streamlit>={major}.{minor},<{major}.{minor + 1}" in (ROOT / "requirements.txt").read_text().splitlines()
