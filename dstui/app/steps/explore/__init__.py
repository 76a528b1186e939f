"""Step 4: regions and their models."""
