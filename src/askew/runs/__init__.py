"""The run folder: its reader and its writer."""
