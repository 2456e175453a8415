"""The binary formats, each read by its own library."""

import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from csreplica import limits
from csreplica.files.cells import SHEETS, choose

BINARY = (".npy", ".npz", ".mat")


def split_name(location: str) -> tuple[Path, str | None]:
    """`FILE:NAME` names an array or a sheet inside FILE."""
    file, _, name = location.rpartition(":")
    if Path(file).suffix.lower() in (*BINARY, *SHEETS) and not Path(location).exists():
        return Path(file), name
    return Path(location), None


def check_entries(count: int) -> None:
    limits.check("entries", count, limits.PROGRAM_ENTRIES)


def read_array(path: Path, asked: str | None, usual: tuple[str, ...]) -> Any:
    suffix = path.suffix.lower()
    if suffix == ".npy":
        array = np.lib.format.open_memmap(path, mode="r")  # refuses pickles, and reads nothing yet
        check_entries(array.size)
        return array
    if suffix == ".mat":
        listed = {name: (shape, kind) for name, shape, kind in scipy.io.whosmat(path)}
        name = choose(list(listed), asked, usual)
        shape, kind = listed[name]
        check_entries(max(shape) if kind in ("sparse", "logical") else math.prod(shape))
        return scipy.io.loadmat(path, variable_names=[name], spmatrix=False)[name]
    with zipfile.ZipFile(path) as archive:
        check_entries(max((item.file_size for item in archive.infolist()), default=0) // 8 - 100)
    with np.load(path, allow_pickle=False) as arrays:
        if {"format", "shape", "data"} <= set(arrays.files):
            return scipy.sparse.load_npz(path)
        return arrays[choose(arrays.files, asked, usual)]
