"""Step 2: the pool."""
