"""The causes and reasons of this system, put into words."""
