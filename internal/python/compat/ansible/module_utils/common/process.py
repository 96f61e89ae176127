"""Finding programs."""

import os
import shutil
from typing import List, Optional


def get_bin_path(arg: str, opt_dirs: Optional[List[str]] = None, required: Optional[bool] = None) -> str:
    folders = [*(opt_dirs or []), *os.environ.get("PATH", "").split(os.pathsep)]
    folders += [folder for folder in ("/sbin", "/usr/sbin", "/usr/local/sbin") if folder not in folders]
    search = os.pathsep.join(folder for folder in folders if folder)
    path = shutil.which(arg, path=search)
    if path is None:
        raise ValueError(f'Failed to find required executable "{arg}" in paths: {search}')
    return path
