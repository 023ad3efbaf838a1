"""The passes that lower one dialect to others."""
