VERSION = "0.1.0"

FORMAT = 1
"""The newest format of rules, manifests, examples and scenes that this version reads."""
