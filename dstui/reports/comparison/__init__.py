"""A comparison of the rules in words, tables and plots."""
