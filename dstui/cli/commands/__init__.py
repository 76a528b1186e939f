"""A module for each command. Its `execute` asks the engine, and returns what to show."""
