"""Routes: which priced answer or column to get next for a row, and when to stop."""
