"""A grammar of English questions, which gives a parse only where it finds exactly one."""
