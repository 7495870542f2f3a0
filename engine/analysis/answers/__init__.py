"""Why is it pending, why is it still up, and why was this chosen? docs/why.md lists the codes."""

from .answer import Answer, Explanation
from .explainer import SUBJECTS, Explainer

__all__ = ["SUBJECTS", "Answer", "Explainer", "Explanation"]
