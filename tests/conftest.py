import os
from pathlib import Path

from hypothesis import HealthCheck, settings

# A developer's saved presets would come before the shipped ones. Nothing is ever saved here.
os.environ["SCALESCOPE_PRESETS"] = str(Path(__file__).parent / "no-presets")

settings.register_profile(
    "quick", max_examples=50, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile(
    "thorough", settings.get_profile("quick"), max_examples=2000, derandomize=False, print_blob=True
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))
