"""The loaded packs as a rulebook."""
