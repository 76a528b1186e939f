"""Whom to trust for which rows, as tables, sentences and plots."""
