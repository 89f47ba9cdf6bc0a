"""Where Throwbook keeps its own files."""

import os
from pathlib import Path

from xdg_base_dirs import xdg_cache_home


def cache_folder() -> Path:
    """It may not exist yet. Raises OSError for an account with no home."""
    try:
        return Path(os.environ.get("THROWBOOK_CACHE") or xdg_cache_home() / "throwbook")
    except RuntimeError as error:
        raise OSError(str(error)) from error
