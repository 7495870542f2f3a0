"""The one place where causes become words, with a module for each system."""

from .actions import describe_action
from .phrases import because

__all__ = ["because", "describe_action"]
