"""LALR tables: built by Lark, cached or shipped, and run by our own driver."""
