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
    "a.xlsx": lambda path: NAMED.to_excel(path, startrow=2, startcol=1),
}
MEASUREMENTS = {
    "column.txt": lambda path: np.savetxt(path, Y),
    "row.csv": lambda path: np.savetxt(path, Y[None], delimiter=","),
    "pandas.csv": csv(pd.Series(Y)),
    "headed.csv": csv(pd.Series(Y, name="measured value"), index=False),
    "shuffled.csv": csv(pd.Series(Y, index=list("PQRST"), name="y")[::-1]),
    "numbered.csv": csv(pd.Series(Y, index=range(1, 6)), header=False),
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
    assert from_text(tmp_path, "id,b\n0.3,0.1\n0.2,0.9\n", "1\n1").A.shape == (2, 2)
    assert from_text(tmp_path, "id,b\n0,1\n1,1\n", "1\n1", index=False).A.shape == (2, 2)


def test_a_single_number_is_a_measurement(tmp_path):
    np.save(tmp_path / "y.npy", 3.0)
    (tmp_path / "A.txt").write_text("1 2")
    assert read_system(tmp_path / "A.txt", tmp_path / "y.npy").y.tolist() == [3]


def test_a_header_with_a_gap_shifts_no_name_and_stray_tabs_are_blank(tmp_path):
    system = from_text(tmp_path, "id,a,b,\np,1,0,1,\t\n\t\nq,0,1,1\n", "1\n0")
    assert (system.A.tolist(), system.names) == ([[1, 0, 1], [0, 1, 1]], None)
