"""Each dialect's translation rules, in a package named after the dialect."""
