"""Reading dialogs: one reader a format, and their photos and features."""
