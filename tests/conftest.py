import gc
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# A developer's saved presets would come before the shipped ones. Nothing is ever saved here.
os.environ["SCALESCOPE_PRESETS"] = str(Path(__file__).parent / "no-presets")
# Tests fill every core. A worker that gave way to them would crawl, while its page drew the progress again and again.
os.environ["SCALESCOPE_WORKER_NICENESS"] = "0"

settings.register_profile(
    "quick", max_examples=50, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile(
    "thorough", settings.get_profile("quick"), max_examples=2000, derandomize=False, print_blob=True
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


def pytest_configure():
    gc.set_threshold(100_000)


def pytest_collection_finish():
    """The modules and the tests stay to the end, so the garbage collector need not walk through them again."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _no_search_for_streamlit_components():
    """Each AppTest would read the metadata of every installed package. The app's components are all its own."""
    with pytest.MonkeyPatch.context() as patch:
        if "streamlit.testing.v1" in sys.modules:
            patch.setattr("streamlit.components.v2.manifest_scanner.scan_component_manifests", list)
        yield
