"""The one table widget of the app."""
