"""The scenario, in layers: its model, the checks on it, editing and storing."""

from .checks.rules import problems
from .model.scenario import Scenario

# The model cannot import the checks, which stand above it. Importing any part of this package runs this line first,
# so every `Scenario` is checked, however it is made.
Scenario.find_problems = problems
