"""Building a history: the fits, where they run and how their results are collected."""
