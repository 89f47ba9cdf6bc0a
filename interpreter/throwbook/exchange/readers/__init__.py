"""One reader for each format. Each finds tables, and says what it had to leave out."""
