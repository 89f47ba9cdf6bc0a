"""Things remembered between rolls, in a file that a referee can edit."""
