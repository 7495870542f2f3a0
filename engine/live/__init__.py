"""Recordings of real clusters: what they keep, their file, the watcher that writes one, and what is read from one."""
