"""The families of everyday rewordings, each a transformation with named rules."""
