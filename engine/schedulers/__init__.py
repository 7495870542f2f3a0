"""Policies that place asks on nodes."""
