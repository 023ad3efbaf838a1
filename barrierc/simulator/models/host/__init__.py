"""Models of host code: launches, printing, and the libraries that tests call."""
