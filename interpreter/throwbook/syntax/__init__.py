"""Text to the parsed form, checked against the schemas, and back to text."""
