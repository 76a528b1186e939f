"""Step 6: new rows."""
