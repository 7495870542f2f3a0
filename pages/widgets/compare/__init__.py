"""The Compare page, and the pin button that starts a comparison."""
