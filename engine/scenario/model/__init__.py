"""The immutable model of a scenario."""
