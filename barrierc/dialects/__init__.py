"""What each op is. A dialect is the module or package that bears its name."""
