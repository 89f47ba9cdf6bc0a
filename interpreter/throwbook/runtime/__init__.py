"""Running a checked rule once."""
