"""Step 5: the rules side by side."""
