"""One reader for each format. Each gives blocks of rows as text."""
