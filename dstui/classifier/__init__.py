"""A fitted pool, and the scikit-learn classifier that wraps it."""
