"""The networks of the paper's models."""
