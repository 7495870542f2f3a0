"""Links, the address bar and presets: the ways in which a scenario is kept and passed on."""
