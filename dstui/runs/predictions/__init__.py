"""From what --predictions says to the columns of each model, and what they hold."""
