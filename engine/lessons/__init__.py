"""A lesson steps through a scenario, with predictions and exercises. docs/lessons.md describes the file."""
