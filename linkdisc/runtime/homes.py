"""The user's private folders for the undo journal and the cache."""

import os
from hashlib import blake2b
from pathlib import Path


def state_home() -> Path:
    if given := os.environ.get("LINKDISC_STATE_DIR"):
        return Path(given)
    import platformdirs

    return platformdirs.user_state_path("linkdisc")


def cache_home() -> Path:
    if given := os.environ.get("LINKDISC_CACHE_DIR"):
        return Path(given)
    import platformdirs

    return platformdirs.user_cache_path("linkdisc")


def private_folder(path: Path) -> Path:
    """Create the folder, and its parent if need be, so that only the user can read it."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    path.mkdir(0o700, exist_ok=True)
    if path.stat().st_mode & 0o077:
        path.chmod(0o700)
    return path


def name_for(root: Path) -> str:
    """Return a file name that identifies the collection at `root`."""
    return blake2b(os.fsencode(root.resolve()), digest_size=12).hexdigest()
