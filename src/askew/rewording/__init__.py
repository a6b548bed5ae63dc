"""Other ways to ask a question. Nothing here sees the model under test."""
