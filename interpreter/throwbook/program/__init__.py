"""The small program that rules are lowered to, and its cache."""
