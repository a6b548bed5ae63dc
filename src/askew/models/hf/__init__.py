"""Hugging Face chat models, with or without vision."""
