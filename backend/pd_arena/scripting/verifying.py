"""`pd_arena.verify`."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pd_arena.errors import Invalid
from pd_arena.publishing.verdict import Verification
from pd_arena.publishing.verification import verify_saved


def verify(folder: str | os.PathLike[str]) -> Verification:
    """Check that a saved run's figures follow from its design and its raw replies. A zip of the folder will do.

    It needs no network, key or database. The result is true if nothing differs. It lists the `differences`,
    and under `unchecked` what could not be checked.
    """
    if not isinstance(folder, str | os.PathLike):
        raise Invalid("Give the folder that a run was saved in, as in verify(run.save('out')).")
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # a notebook's loop is running in this thread
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(verify_saved, Path(folder)).result()
    return verify_saved(Path(folder))
