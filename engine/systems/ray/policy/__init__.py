"""Ray's scheduler and its autoscalers."""
