"""Rewrite rules, folders, and the drivers that apply them."""
