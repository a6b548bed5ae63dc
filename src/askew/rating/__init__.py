"""People rate or review a run's flips in a browser (Section VII of the paper)."""
