"""Step 1: the table."""
