"""JSON Schemas for everything that Throwbook reads."""
