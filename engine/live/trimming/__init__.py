"""What a recording keeps of each object. Whatever is not named here or by a system is dropped."""
