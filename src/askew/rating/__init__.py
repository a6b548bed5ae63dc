"""People rate a run's edits, in a browser or on Mechanical Turk (Section VII of the paper)."""
