"""What a scenario remembers of the import that made it."""
