"""Sweep and Recommend, on the Compare page."""
