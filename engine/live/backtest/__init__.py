"""Backtests: what was submitted to a real cluster is run through the model, and judged against what happened."""
