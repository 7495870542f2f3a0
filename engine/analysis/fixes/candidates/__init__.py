"""The changes of settings that may cure each answer. Nothing here runs a scenario."""
