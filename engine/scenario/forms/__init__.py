"""What the editors show, as plain data. The pages draw it, and each system adds its own share."""
