"""A job from start to end: selection, resuming, workers and Ray. It draws no page."""
