"""What the terminal, the page and other programs ask."""
