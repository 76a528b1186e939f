"""The part of step 4 that ranks subsets of the columns."""
