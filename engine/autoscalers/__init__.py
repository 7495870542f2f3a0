"""Policies that add and remove nodes."""
