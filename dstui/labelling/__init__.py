"""Asking for as few labels as will settle a question. docs/labels.md has the methods."""
