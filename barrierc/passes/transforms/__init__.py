"""The passes that keep to the dialects that they find."""
