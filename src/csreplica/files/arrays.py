"""The formats that hold arrays, each read by its own library."""

import math
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from csreplica import limits
from csreplica.files.cells import SHEETS, choose

ARRAYS = (".npy", ".npz", ".mat", ".mtx")
MATRIX_MARKET = b"%%matrixmarket"
OCTAVE = "it is in Octave's text format; save it again with `save -v7 FILE.mat`"


def split_name(location: str) -> tuple[Path, str | None]:
    """`FILE:NAME` names an array or a sheet inside FILE."""
    file, _, name = location.rpartition(":")
    if Path(file).suffix.lower() in (*ARRAYS, *SHEETS) and not Path(location).exists():
        return Path(file), name
    return Path(location), None


def kind_of(path: Path) -> str:
    """The suffix, unless the first lines name a format whose numbers could pass for a table."""
    with path.open("rb") as file:
        top, suffix = file.read(1000), path.suffix.lower()
        if top.lower().startswith(MATRIX_MARKET) or path.name.lower().endswith(".mtx.gz"):
            return ".mtx"
        if top.startswith(b"#") and b"\n# type: " in top:
            file.seek(0)
            kinds = [line.split()[2:] for line in file if line.startswith(b"# type: ")]
            if suffix == ".mat" or kinds != [[b"matrix"]]:  # one dense matrix is a plain table
                raise ValueError(OCTAVE)
    return suffix


def check_entries(count: int) -> None:
    limits.check("entries", count, limits.PROGRAM_ENTRIES)


def read_matrix_market(path: Path) -> Any:
    rows, columns, entries, *_ = scipy.io.mminfo(path)
    check_entries(max(rows, columns, entries))
    return scipy.io.mmread(path, spmatrix=False)


def read_matlab(path: Path, asked: str | None, usual: tuple[str, ...]) -> Any:
    listed = {name: (shape, kind) for name, shape, kind in scipy.io.whosmat(path)}
    name = choose(list(listed), asked, usual)
    shape, kind = listed[name]
    check_entries(max(shape) if kind in ("sparse", "logical") else math.prod(shape))
    array = scipy.io.loadmat(path, variable_names=[name], spmatrix=False)[name]
    return array.astype(bool) if kind == "logical" else array


def read_matlab_73(path: Path, asked: str | None, usual: tuple[str, ...]) -> Any:
    """It is HDF5, with each array transposed, and a sparse one as a group of its columns."""
    import h5py

    with h5py.File(path) as file:
        name = choose([name for name in file if not name.startswith("#")], asked, usual)
        item = file[name]
        kind, rows = np.bytes_(item.attrs.get("MATLAB_class", "")), item.attrs.get("MATLAB_sparse")
        if (
            kind == b"char"
            or "MATLAB_empty" in item.attrs
            or (rows is None and "keys" in dir(item))
        ):
            raise ValueError(f"{name!r} is not an array of numbers")
        if rows is None:
            check_entries(item.size)
            array = np.asarray(item).T
        else:
            check_entries(max(int(rows), *(part.size for part in item.values())))
            parts = [np.asarray(item.get(key, np.zeros(0, int))) for key in ("data", "ir", "jc")]
            array = scipy.sparse.csc_array(tuple(parts), shape=(int(rows), parts[2].size - 1))
            array.check_format()
    return array.astype(bool) if kind == b"logical" else array


def read_array(path: Path, kind: str, asked: str | None, usual: tuple[str, ...]) -> Any:
    if kind == ".npy":
        array = np.lib.format.open_memmap(path, mode="r")  # refuses pickles, and reads nothing yet
        check_entries(array.size)
        return array
    if kind == ".mtx":
        return read_matrix_market(path)
    if kind == ".mat":
        is_hdf5 = scipy.io.matlab.matfile_version(path)[0] == 2
        return (read_matlab_73 if is_hdf5 else read_matlab)(path, asked, usual)
    with zipfile.ZipFile(path) as archive:
        check_entries(max((item.file_size for item in archive.infolist()), default=0) // 8 - 100)
    with np.load(path, allow_pickle=False) as arrays:
        if {"format", "shape", "data"} <= set(arrays.files):
            return scipy.sparse.load_npz(path)
        return arrays[choose(arrays.files, asked, usual)]
