"""Step 3: the build and its findings."""
