"""Comparing the rules on held-out rows."""
