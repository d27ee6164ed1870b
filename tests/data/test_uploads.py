import io

import pytest

from workbench.data.survey import Survey
from workbench.data.uploads import store_upload
from workbench.errors import WorkbenchError


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("../../up.csv", "up.csv"),
        ("..\\..\\up.csv", "up.csv"),
        ("/top/level.csv.gz", "level.csv.gz"),
        ("C:drive.csv", "drive.csv"),
        ("..", "upload"),
        ("Größe [1]*\0.csv", "Größe_1_.csv"),
        ("x" * 300 + ".csv", "x" * 46 + ".csv"),
    ],
)
def test_an_upload_stays_in_its_folder_whatever_its_name(tmp_path, name, stored):
    path = store_upload(tmp_path / "a" / "b", name, io.BytesIO(b"text"))
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path] == [tmp_path / "a" / "b" / stored]
    assert path.read_bytes() == b"text"


def test_a_survey_guesses_the_columns_and_keeps_the_warnings(tmp_path):
    rows = "".join(f"{n},Das ist Kommentar Nummer {n},{n % 2},web{n % 2}\n" for n in range(6))
    (tmp_path / "in.csv").write_text(f"Export vom Montag\nid,comment,label,channel\n{rows}")
    for _ in range(2):
        survey = Survey.of(tmp_path / "in.csv")
        assert (survey.text, survey.id, survey.gold_columns, len(survey.notes)) == ("comment", "id", ["label"], 1)


def test_settings_that_the_data_does_not_fit_are_not_saved(make_project):
    project = make_project({"data.csv": "text,gold,when\nja,ok,bald\n"})
    before = (project.root / "workbench.toml").read_text()
    with pytest.raises(WorkbenchError, match="is no time"):
        project.configure({("data", "time"): "when"})
    assert (project.root / "workbench.toml").read_text() == before
