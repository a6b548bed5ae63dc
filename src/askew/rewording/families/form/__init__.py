"""The `form` family: another structure for the same question, with every content word kept."""

from askew.rewording.families.form.transformation import Form

__all__ = ["Form"]
