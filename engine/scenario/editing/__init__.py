"""Changing a scenario: by setting path, in a form, or by switching its scheduler or autoscaler."""
