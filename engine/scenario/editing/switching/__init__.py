"""Changing the autoscaler, the scheduler or admission in one step, in a way that can be taken back."""

from .switch import Switch, is_switch, switched

__all__ = ["Switch", "is_switch", "switched"]
