"""Resolving every name and type, which turns definitions into runnable plain data."""
