"""Passes that suit code to one vendor's chips, ahead of its lowering."""
