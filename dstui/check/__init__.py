"""Whether a run still holds on new rows."""
