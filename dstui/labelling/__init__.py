"""Asking for as few labels as will settle a question. docs/methods/promises.md has the methods."""
