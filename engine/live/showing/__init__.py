"""A recording on a page: followed as it grows, with its pending pods, and any moment of it as a scenario."""
