"""Passes that turn vector ops into simpler ones."""
