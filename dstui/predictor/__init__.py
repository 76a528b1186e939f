"""What answers new rows. It holds no training row, so it can be exported."""
