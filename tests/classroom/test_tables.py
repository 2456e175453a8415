import pandas as pd
import pytest

from csreplica.classroom.marks import HandMarks, read_marks
from csreplica.classroom.roster import read_roster

PLAIN = "id,name\n007,Zoë Müller\nNA,Ann\n"


@pytest.mark.parametrize(
    "data",
    [
        *(PLAIN.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *(PLAIN.replace(",", mark).encode() for mark in (";", "\t", " , ")),
        *(PLAIN.replace("\n", end).encode() for end in ("\r\n", "\r", ",,\n\n,,,\n")),
        PLAIN.replace("Ann", "\x1b[32mAnn\x1b[0m\x00").encode(),
        f"sep=,\nAutumn term\n\n{PLAIN}".encode(),
        PLAIN.replace("ë", "e\u0308").replace("007", "007\xa0").encode(),
        "First name,Last name,ID\nZoë,Müller,007\nAnn,,NA".encode(),
        'Student,ID\n  Points Possible,\n"Zoë Müller",007\nAnn,NA'.encode(),
        'Student,ID,Quiz\n,,Manual Posting\nZoë Müller,007\nAnn,NA\n"Student, Test",'.encode(),
        "ID,Name,End-of-Line Indicator\n#007,Zoë Müller,#\n#NA,Ann,#".encode(),
    ],
)
def test_rosters_as_they_are_exported(tmp_path, data):
    (tmp_path / "r.csv").write_bytes(data)
    assert read_roster(tmp_path / "r.csv").names == {"007": "Zoë Müller", "NA": "Ann"}


def test_a_named_column_and_encoding(tmp_path):
    (tmp_path / "r.csv").write_bytes("Číslo;name\n01;Dvořák".encode("cp1250"))
    assert read_roster(tmp_path / "r.csv", "číslo", "cp1250").names == {"01": "Dvořák"}


def test_a_roster_in_a_workbook(tmp_path):
    pd.DataFrame({"ID": ["007", 12], "Name": ["Zoë", "NA"]}).to_excel(
        tmp_path / "r.xlsx", index=False, startrow=2
    )
    for name in ("r.xlsx", "r.xlsx:Sheet1"):
        assert read_roster(tmp_path / name).names == {"007": "Zoë", "12": "NA"}


def test_every_bad_id_is_named(tmp_path):
    bad = ["ANN", "../up", "/root", "a/b", "a\\b", "..", "=1+1", "con", "1.2E+08", "x" * 200, ""]
    (tmp_path / "r.csv").write_text("id,name\nann,A\n" + "".join(f"{text},B\n" for text in bad))
    with pytest.raises(ValueError, match="repeats line 2") as error:
        read_roster(tmp_path / "r.csv")
    for line, text in enumerate(bad, 3):
        assert f"line {line}: the id {text!r}" in str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column"),
        ("login,name\na,b", "'login', 'name'.*--id-column"),
        ("id,email\n,ann", "is empty"),
        ("id,name\n", "no students"),
        ("id,ID\n1,2", "two columns"),
        ("name,id\nLee, Ann,7", "line 2: more values"),
        ('id,name\n1,"Ann\n2,Bo\n', "quotation"),
        ('id,name\n1,"Ann\n2,"Bo"\n', "quotation"),
        ('id,name\n1,"Ann\nLee"\n2,Bo\n2,Cy', "line 5: the id '2' repeats line 4"),
        ("PK\x03\x04", "workbook"),
    ],
)
def test_a_roster_is_refused_with_the_reason(tmp_path, text, message):
    (tmp_path / "r.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        read_roster(tmp_path / "r.csv")


@pytest.fixture(scope="module")
def course(new_class):
    return new_class(["007", "01", "001"]).course


def test_marks_as_a_spreadsheet_saves_them(tmp_path, course):
    (tmp_path / "m.csv").write_text(
        'Student;Essay;double;Comment;x\n7;2,5;;"Fine; go on";late\n01;0E+00\n'
    )
    expected = {"007": HandMarks({"essay": 2.5}, "Fine; go on"), "01": HandMarks({"essay": 0})}
    assert read_marks(tmp_path / "m.csv", course) == expected


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        *((f"007,{mark}", "from 0 to 4") for mark in ("5", "-1", "nan", "3/4", "good")),
        ("1,2", "one student"),
        ("nobody,2", "one student"),
        ("007,1\n7,2", "line 3.*second row"),
        ("007,1,2", "'esay' must be"),
    ],
)
def test_bad_marks_are_named(tmp_path, course, rows, message):
    (tmp_path / "m.csv").write_text(f"student,essay,esay\n{rows}")
    with pytest.raises(ValueError, match=message):
        read_marks(tmp_path / "m.csv", course)
