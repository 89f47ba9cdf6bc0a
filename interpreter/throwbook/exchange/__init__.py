"""Tables from and to other tools."""
