"""The models that askew can test: the one-method contract and its adapters."""
