"""Words for this system's causes."""
