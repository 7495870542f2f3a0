"""A folder for each real system. engine/registry lists them, and says what a folder holds."""
