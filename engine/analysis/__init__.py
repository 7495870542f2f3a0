"""What a run means: words, timelines and comparisons, all read from the event log."""
