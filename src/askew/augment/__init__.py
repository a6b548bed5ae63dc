"""New data files from old ones."""
