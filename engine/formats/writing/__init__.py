"""The writers: a module for each outside format, and what they share."""
