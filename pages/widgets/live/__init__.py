"""The Live page: a real cluster as it is now, or a recording of one."""
