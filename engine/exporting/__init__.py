"""From a scenario's settings to the files that the real systems take."""
