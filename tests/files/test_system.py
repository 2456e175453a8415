import tracemalloc

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy

from csreplica import l1
from csreplica.files import read_system

DATA = l1.draw_instance(7, 5 / 7, 0.5, seed=0)
A, Y = DATA.A.round(5), DATA.y.round(5)
NAMED = pd.DataFrame(A, index=list("pqrst"), columns=[f"s{j}" for j in range(7)])


def csv(frame, before="", **options):
    return lambda path: path.write_text(before + frame.to_csv(**options), encoding="utf-8")


def matlab_73(path, **arrays):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, array in arrays.items():
            if scipy.sparse.issparse(array):
                group = file.create_group(name)
                group.update(
                    data=array.data, ir=np.uint64(array.indices), jc=np.uint64(array.indptr)
                )
                group.attrs["MATLAB_sparse"] = np.uint64(array.shape[0])
            else:
                file[name] = array.T
            file[name].attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def matrix_market_as_text(path):
    with path.open("wb") as file:
        scipy.io.mmwrite(file, scipy.sparse.coo_array(A))


def formatted_far_away(path):
    with pd.ExcelWriter(path) as writer:
        NAMED.to_excel(writer)
        for place in ("XFD6", "Z1048576"):
            writer.sheets["Sheet1"][place].number_format = "0.00"


OCTAVE = "Created by Octave 9\nname: A\ntype: matrix\nrows: 5\ncolumns: 7"
MATRICES = {
    "plain.csv": lambda path: np.savetxt(path, A, delimiter=","),
    "spaces.txt": lambda path: np.savetxt(path, A, fmt="%12.5f", header="my matrix, version 2"),
    "pandas.csv": csv(pd.DataFrame(A)),
    "no_index.csv": csv(pd.DataFrame(A), index=False),
    "named.tsv": csv(NAMED, sep="\t"),
    "german.CSV": csv(
        NAMED, "\ufeffVersuch 3, Lauf 2\n\n", sep=";", decimal=",", lineterminator="\r\n\r\n"
    ),
    "ids.csv": csv(NAMED.set_axis([105, 101, 109, 103, 104]).rename_axis("Pool ID")),
    "from_r.txt": csv(NAMED, sep=" ", index_label=False, quoting=2),
    "labels_last.csv": csv(NAMED.assign(pool=NAMED.index), index=False),
    "margin.csv": lambda path: path.write_text(
        "".join(f",{line},\n# checked, twice\n" for line in NAMED.to_csv().splitlines())
    ),
    "a.npy": lambda path: np.save(path, A),
    "a.npz": lambda path: np.savez(path, A=A, y=Y),
    "sparse.npz": lambda path: scipy.sparse.save_npz(path, scipy.sparse.csr_array(A)),
    "a.mat": lambda path: scipy.io.savemat(path, {"A": A, "y": Y}),
    "sparse.mat": lambda path: scipy.io.savemat(path, {"Phi": scipy.sparse.csc_array(A)}),
    "a.mtx": lambda path: scipy.io.mmwrite(path, A),
    "sparse.mtx": lambda path: scipy.io.mmwrite(path, scipy.sparse.coo_array(A)),
    "market.txt": matrix_market_as_text,
    "v73.mat": lambda path: matlab_73(path, A=A, y=Y[:, None]),
    "sparse73.mat": lambda path: matlab_73(path, Phi=scipy.sparse.csc_array(A)),
    "octave.txt": lambda path: np.savetxt(path, A, header=OCTAVE),
    "notes.csv": csv(NAMED.assign(Notes=["", "redo, late", "", "2", ""])),
    "operator.csv": csv(NAMED.assign(by=["xy", "xy", "", "z", "z"])),
    "formatted.xlsx": formatted_far_away,
    "a.xlsx": lambda path: NAMED.to_excel(path, startrow=2, startcol=1),
}
MEASUREMENTS = {
    "column.txt": lambda path: np.savetxt(path, Y),
    "row.csv": lambda path: np.savetxt(path, Y[None], delimiter=","),
    "pandas.csv": csv(pd.Series(Y)),
    "headed.csv": csv(pd.Series(Y, name="measured value"), index=False),
    "shuffled.csv": csv(pd.Series(Y, index=list("PQRST"), name="y")[::-1]),
    "numbered.csv": csv(pd.Series(Y, index=range(1, 6)), header=False),
    "y73.mat": MATRICES["v73.mat"],
    "y.npz": MATRICES["a.npz"],
    "y.mat": MATRICES["a.mat"],
    "y.xlsx": lambda path: pd.Series(Y).to_excel(path, index=False, header=False),
}


def read(folder, matrix, measurements, **options):
    paths = folder / f"A-{matrix}", folder / f"y-{measurements}"
    MATRICES[matrix](paths[0])
    MEASUREMENTS[measurements](paths[1])
    return read_system(*paths, **options)


@pytest.mark.parametrize(
    ("matrix", "measurements"),
    [(name, "column.txt") for name in MATRICES] + [("named.tsv", name) for name in MEASUREMENTS],
)
def test_files_as_people_save_them(matrix, measurements, tmp_path):
    system = read(tmp_path, matrix, measurements)
    assert np.array_equal(scipy.sparse.csr_array(system.A).toarray(), A)
    assert np.array_equal(system.y, Y)


def from_text(folder, matrix, measurements, **options):
    (folder / "A.csv").write_text(matrix)
    (folder / "y.csv").write_text(measurements)
    return read_system(folder / "A.csv", folder / "y.csv", **options)


@pytest.mark.parametrize(
    ("matrix", "measurements", "message"),
    [
        ("1,0\n0,x\n", "1\n1", "A.csv: line 2, column 2: 'x'"),
        ("1,,0\n0,,1\n", "1\n1", "line 1, column 2: the cell is empty"),
        ("1,0\n\n0,1,1\n", "1\n1", "line 3 has 3 cells"),
        ("1,0\n0,1\n", "pool,y\na,oops\nb,1", "y.csv: line 2, column 2"),
        ("1;1,234\n0;1\n", "1\n1", "is the comma in '1,234'"),
        ("1,0,1\n0,1,1\n", "1\n1\n1", "transposed"),
        ("1,0\n0,1\n", "0,5\n1,5", "one row or one column"),
        ("1,1,0\n2,0,1\n3,1,1\n", "1\n1\n2", "--index or --no-index"),
        ("17,1,0\n5,0,1\n9,1,1\n", "1\n1\n2", "--index or --no-index"),
        ("1;0\n0;1\n1;1\n", "0,5\n1,5\n2,5", "decimal points"),
        ("1,2,3,4\n1,0,1,1\n", "0\n2", "--header or --no-header"),
        ("a,1,0\nb,0,1\n", "a,1\nc,0", "no measurement for the matrix's row 'b'"),
        ("a,b,Total\n1,0,1\n0,1,1\n", "1\n0", "labelled as a total"),
        ("a,b,c,d\n5,1,0,2\n3,0,1,1\n,1,1,0", "1\n1\n2", "line 4, column 1: the cell is empty"),
        ("a,b,c\n" + ",1,0\n" * 50, "1\n" * 50, "line 2, column 1: the cell is empty"),
        ("a,b,c\n" + "1,0,\n" * 50, "1\n" * 50, "line 2, column 3: the cell is empty"),
        ("a,b,c,\n5,1,0,2\n3,0,1,1\n7,1,1,0", "1\n1\n2", "--index or --no-index"),
        ("1,0\n0\x001,1\n", "1\n1", "not UTF-8 text"),
        ("\n\n", "1", "no numbers"),
    ],
)
def test_what_is_unclear_is_named(matrix, measurements, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        from_text(tmp_path, matrix, measurements)


def test_the_user_settles_a_numbering(tmp_path):
    files = tmp_path, "1,1,0\n2,0,1\n3,1,1\n", "1\n1\n2"
    assert from_text(*files, index=True).A.shape == (3, 2)
    assert from_text(*files, index=False).A.shape == (3, 3)


def test_an_array_is_chosen_by_name(tmp_path):
    np.savez(tmp_path / "both.npz", phi=A, z=Y)
    with pytest.raises(ValueError, match="it holds 'phi', 'z'"):
        read_system(tmp_path / "both.npz", tmp_path / "both.npz")
    assert np.array_equal(read_system(f"{tmp_path}/both.npz:phi", f"{tmp_path}/both.npz:z").y, Y)


@pytest.mark.parametrize("save", [np.save, np.savez])
def test_pickled_arrays_are_refused(save, tmp_path):
    save(tmp_path / "objects", np.array([[1, None]], dtype=object))
    (path,) = tmp_path.iterdir()
    with pytest.raises(ValueError, match=r"objects\.np.: .*[Oo]bject"):
        read_system(path, path)


@pytest.mark.parametrize("suffix", ["npy", "npz", "mat", "xlsx", "csv"])
@pytest.mark.parametrize("content", [b"", b"\0\1\2 not data" * 30, None])
def test_a_damaged_or_missing_file_is_named(suffix, content, tmp_path):
    path = tmp_path / f"broken.{suffix}"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(ValueError, match=f"broken.{suffix}: "):
        read_system(path, path)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("header", [False, True])
def test_what_pandas_writes_for_whole_numbers(header, index, tmp_path):
    frames = (
        pd.DataFrame(np.eye(3, dtype=int), index=[7, 2, 4]),
        pd.Series([0, 1, 0], index=[7, 2, 4]),
    )
    system = from_text(tmp_path, *(frame.to_csv(header=header, index=index) for frame in frames))
    assert (system.A.tolist(), system.y.tolist()) == (np.eye(3).tolist(), [0, 1, 0])


def test_a_column_is_not_an_index_just_by_its_name(tmp_path):
    with pytest.raises(ValueError, match="--index or --no-index"):
        from_text(tmp_path, "id,b\n0.3,0.1\n0.2,0.9\n", "1\n1")
    assert from_text(tmp_path, "id,b\n0,1\n1,1\n", "1\n1", index=False).A.shape == (2, 2)


def test_a_single_number_is_a_measurement(tmp_path):
    np.save(tmp_path / "y.npy", 3.0)
    (tmp_path / "A.txt").write_text("1 2")
    assert read_system(tmp_path / "A.txt", tmp_path / "y.npy").y.tolist() == [3]


def test_a_header_with_a_gap_shifts_no_name_and_stray_tabs_are_blank(tmp_path):
    system = from_text(tmp_path, "id,a,b,\np,1,0,1,\t\n\t\nq,0,1,1\n", "1\n0")
    assert (system.A.tolist(), system.names) == ([[1, 0, 1], [0, 1, 1]], None)


PLAIN = "1 1 0 0\n0 0 1 1\n1 0 1 0\n0 1 0 1\n"


def labelled(*labels, header="pool,S1,S2,S3,S4\n"):
    rows = PLAIN.replace(" ", ",").splitlines()
    return header + "".join(f"{label},{row}\n" for label, row in zip(labels, rows, strict=True))


@pytest.mark.parametrize(
    ("matrix", "measurements"),
    [
        (PLAIN, "pool,count\n2,1\n1,0\n3,1\n4,0"),
        (PLAIN, ",0\n1,1\n0,0\n2,1\n3,0"),
        (PLAIN, "P2,1\nP1,0\nP3,1\nP4,0"),
        (PLAIN, "2 1\n1 0\n3 1\n4 0"),
        (PLAIN, "1,P2\n0,P1\n1,P3\n0,P4"),
        (PLAIN, "A1,0\nB1,1\nA2,1\nB2,0"),
        (PLAIN, "pool,id,count\n2,101,1\n1,102,0\n3,103,1\n4,104,0"),
        (PLAIN, "pool,count,barcode\n2,1,BC5\n1,0,BC6\n3,1,BC7\n4,0,BC8"),
        (PLAIN, "pool,count\n1.8,0\n1.9,1\n1.10,1\n1.11,0"),
        (PLAIN, "count,result\n0,neg\n1,pos\n1,pos\n0,neg"),
        (labelled("P1", "P2", "P3", "P4"), "pool,code,count\nP2,B1,1\nP1,B2,0\nP3,B3,1\nP4,B4,0"),
        (labelled("P2", "P1", "P3", "P4"), '"","x"\n"1",0\n"2",1\n"3",1\n"4",0'),
        (labelled("#ctrl", "#2", "# 3", "#1.1"), "0\n1\n1\n0"),
        (labelled(*"abcd"), "code,count,pool\nX1,1,b\nX2,0,a\nX3,1,c\nX4,0,d"),
        (PLAIN, "A9,0\nA10,1\nB1,1\nB2,0"),
        (labelled("P01", "P02", "P03", "P04"), "pool,count\n2,1\n1,0\n3,1\n4,0"),
        (labelled(1.1, 1.2, 1.3, 1.4), "pool,count\n1.2,1\n1.1,0\n1.3,1\n1.4,0"),
        (labelled(1, 2, 2, 4), "pool,count\n1,0\n2,1\n2,1\n4,0"),
        (labelled("#1b", "#2", "#3", "#4"), "#2,1\n#1b,0\n#3,1\n#4,0"),
        (labelled("#a", "#b", "#c", "#d", header="# my design\n"), "#b,1\n#a,0\n#c,1\n#d,0"),
        (labelled(*"abcd"), '"","pool","count"\n"1","b",1\n"2","a",0\n"3","c",1\n"4","d",0'),
        (labelled(*"abcd"), '"pool" "count"\n"1" "b" 1\n"2" "a" 0\n"3" "c" 1\n"4" "d" 0'),
        (PLAIN, '"","pool","count"\n"1",2,1\n"2",1,0\n"3",3,1\n"4",4,0'),
        (PLAIN, '"x"\n"1" 0\n"2" 1\n"3" 1\n"4" 0'),
        (PLAIN, '"x"\n"1",0\n"2",1\n"3",1\n"4",0'),
        (labelled(*"abcd"), "pool,count,notes\nb,1,redo\na,0,\nc,1,\nd,0,3"),
        (labelled(*"abcd"), "pool,count,notes\nb,1\na,0\nc,1\nd,0"),
        (labelled(*"abcd"), "pool,count\nb,1,redo\na,0\nc,1\nd,0"),
        (labelled(*"abcd"), "pool count\nb 1\na 0\nc 1\nd 0 a bit cloudy"),
    ],
)
def test_each_count_reaches_its_pool(matrix, measurements, tmp_path):
    system = from_text(tmp_path, matrix, measurements)
    assert system.names in (None, ["S1", "S2", "S3", "S4"])
    assert l1.recover(system.A, system.y).signal.tolist() == [0, 0, 1, 0]


def test_pools_sorted_as_text(tmp_path):
    counts = "pool,count\n" + "".join(f"{i},{i}\n" for i in sorted(range(1, 13), key=str))
    assert from_text(tmp_path, "1,0\n" * 12, counts).y.tolist() == list(range(1, 13))


@pytest.mark.parametrize(
    ("matrix", "measurements", "message"),
    [
        (PLAIN, "b,1\na,0\nc,1\nd,0", "match none of the matrix's rows"),
        (PLAIN, "pool,count\n12,1\n11,0\n13,1\n14,0", "match none"),
        (labelled(*"badc"), "pool,count\n1,0\n2,1\n3,1\n4,0", "match none"),
        (PLAIN, "pool,code,count\nP2,B1,1\nP1,B2,0\nP3,B3,1\nP4,B4,0", "give different orders"),
        ("1.1,2,0,2\n1.2,0,2,2\n1.3,2,2,0", "0\n2\n2", "--index or --no-index"),
        ("a,1,1,0,1\nb,1,0,1,1\nc,2,1,1,0\nd,2,1,0,0", "0\n1\n1\n0", "--index or --no-index"),
        (labelled(*"badc"), "w,1\nx,0\ny,1\nz,0", "match none"),
        (labelled(1.1, 1.2, 1.3, 1.4), "0\n1\n1\n0", "--index or --no-index"),
        (labelled(1, 2, 2, 4), "0\n1\n1\n0", "--index or --no-index"),
        (labelled(1.1, 1.2, 1.3, 1.4, header=""), "0\n1\n1\n0", "--index or --no-index"),
        (labelled(7, 7, 8, 8, header="plate,a,b,c,d\n"), "0\n1\n1\n0", "--index or --no-index"),
        ("1,0,1,11\n0,1,1,12\n1,1,0,13", "0\n1\n1", "last column is unlike the others"),
        (PLAIN, "TRUE\nTRUE\nFALSE\nTRUE", "not sums"),
        (PLAIN, "pool,result\n1,True\n2,False\n3,True\n4,True", "not sums"),
        (PLAIN, "yes\nno\nyes\nno", "not sums"),
        (PLAIN, "1,pos\n2,neg\n3,pos\n4,neg", "not sums"),
        (PLAIN, "pool,result\na,Positive\nb,Negative\nc,Negative\nd,Positive", "not sums"),
        (PLAIN, "1,high\n2,low\n3,low\n4,high", "only number the rows"),
        ("# Created by Octave\n# name: A\n# type: sparse matrix\n1 1 1\n2 2 1", "1\n1", "Octave"),
    ],
)
def test_what_could_give_a_wrong_signal_is_refused(matrix, measurements, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        from_text(tmp_path, matrix, measurements)


def test_octaves_text_and_logical_measurements_are_named(tmp_path):
    np.savetxt(tmp_path / "octave.mat", A, header=OCTAVE)
    with pytest.raises(ValueError, match=r"Octave's text format.*save -v7"):
        read_system(tmp_path / "octave.mat", tmp_path / "octave.mat")
    scipy.io.savemat(tmp_path / "data.mat", {"A": A > 0, "y": Y > 0})
    with pytest.raises(ValueError, match="not sums"):
        read_system(tmp_path / "data.mat", tmp_path / "data.mat")


def test_a_file_is_read_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr("csreplica.files.cells.CELLS_IN_A_PART", 1000)
    large = np.random.default_rng(0).normal(size=(4000, 100)).round(3)
    np.savetxt(tmp_path / "A.csv", large, "%.3f", ",")
    np.save(tmp_path / "y.npy", np.ones(4000))
    tracemalloc.start()
    system = read_system(tmp_path / "A.csv", tmp_path / "y.npy")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert np.array_equal(system.A, large)
    assert peak < 2 * large.nbytes
