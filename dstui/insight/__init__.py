"""What a history says about the rows: broad regions, segments, and conditions on columns."""
