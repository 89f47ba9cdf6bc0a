"""Where Throwbook keeps its own files."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """It may not exist yet."""
    if chosen := os.environ.get("THROWBOOK_CACHE"):
        return Path(chosen)
    import platformdirs

    return Path(platformdirs.user_cache_dir("throwbook", appauthor=False))
