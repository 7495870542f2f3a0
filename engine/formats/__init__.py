"""Other systems' files: reading them into a scenario, and writing a scenario's settings back."""
