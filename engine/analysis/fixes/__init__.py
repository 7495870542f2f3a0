"""The smallest changes of settings that cure an answer, each proved by a run. docs/fixes.md tells how."""

from .finder import AnswerFixes, Fix, find_fixes

__all__ = ["AnswerFixes", "Fix", "find_fixes"]
