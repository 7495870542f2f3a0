"""The catalogue of instance types, with their prices and system reserves."""
