"""Readers for the ways to describe a Ray cluster."""
