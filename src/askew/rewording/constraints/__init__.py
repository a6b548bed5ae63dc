"""What a rewording must satisfy before the model is asked about it."""
