"""Resolving every name and type, and lowering the syntax tree to the small program."""
