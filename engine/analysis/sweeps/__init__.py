"""Runs a scenario over a grid of settings, and recommends the best combination. See docs/sweeps.md.

A `plan` is made from a `grid` and `targets`, and `running` turns it into `results`. The rest is derived from those.
"""
