"""The scenario model, and how it is read, changed and written."""
