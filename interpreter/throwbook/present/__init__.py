"""Results as lines of styled text, for a terminal or a page."""
