"""A folder for each real system. engine/registry lists them, and says what a folder holds."""

# The scenario's model is made from every system's settings, so it must not be loaded in the middle of one system.
from .. import scenario as scenario
