"""Step 3 for a table that lacks labels."""
