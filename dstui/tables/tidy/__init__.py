"""Finding the table among the rows of a sheet or a delimited file."""
