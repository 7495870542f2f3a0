"""How values are written and read, and how bad ones are refused."""
