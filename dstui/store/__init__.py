"""The file of a saved run. docs/formats.md describes it."""
