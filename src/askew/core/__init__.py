"""Frozen values, span edits, settings, errors and metrics. Nothing here reads a file or needs torch."""
