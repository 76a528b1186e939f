"""What the app knows, and the work that changes it. Nothing here draws."""
