"""The chance of each outcome, exactly or by sampling."""
