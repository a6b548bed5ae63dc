"""Where substitutes for a word come from."""
