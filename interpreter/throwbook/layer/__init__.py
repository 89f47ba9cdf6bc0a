"""Applying each pack's changes to the packs beneath it."""
