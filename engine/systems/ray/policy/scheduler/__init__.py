"""Ray core's placement of tasks, actors and placement groups. docs/models/ray.md gives the rules."""
