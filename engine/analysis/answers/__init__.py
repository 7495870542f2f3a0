"""Why is it pending, why is it still up, and why was this chosen? See docs/reason-codes.md."""

from .answer import Answer, Explanation
from .chain import Chain, Layer, Link, Subject
from .tree import SUBJECTS, Explainer

__all__ = ["SUBJECTS", "Answer", "Chain", "Explainer", "Explanation", "Layer", "Link", "Subject"]
