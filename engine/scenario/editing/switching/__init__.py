"""Changing the autoscaler or the scheduler in one step, in a way that can be taken back."""

from .switch import SWITCHES, Switch, switched

__all__ = ["SWITCHES", "Switch", "switched"]
