"""Finds the smallest changes of settings that resolve an answer, and proves each by a run. See docs/fixes.md."""

from .finder import AnswerFixes, Fix, find_fixes

__all__ = ["AnswerFixes", "Fix", "find_fixes"]
