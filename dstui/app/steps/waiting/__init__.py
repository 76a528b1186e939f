"""What stands in for a step that has no run yet."""
