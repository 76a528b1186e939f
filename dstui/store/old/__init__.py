"""All that knows how earlier releases saved a run, fitted its models and decided."""
