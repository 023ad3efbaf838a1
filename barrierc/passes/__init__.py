"""The passes, their table, and the manager that runs them."""
