"""The bundled packs, one folder each."""
