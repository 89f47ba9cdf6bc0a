"""The worked examples that a pack carries, as its tests."""
