"""Lessons: a scenario told in stops, with predictions and changes to try. docs/lessons.md describes the file."""
