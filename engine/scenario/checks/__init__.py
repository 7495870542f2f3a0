"""What makes a scenario invalid, and the notes on one that is valid."""
