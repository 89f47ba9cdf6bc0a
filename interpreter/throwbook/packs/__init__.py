"""Finding packs and reading their files."""
