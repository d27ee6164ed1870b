import numpy as np
import pytest

from workbench.analysis.examples import excerpt, failing
from workbench.labeling.draft import Draft

DATA = """text,gold,crowd
Du Narr!!!,toxic,toxic
Ein Narr und ein Esel 😡,toxic,
Der Esel frisst 😡 👍🏽,ok,toxic
Noch ein Esel,,
Danke 👍,ok,ok
Hau ab!!!,toxic,
Er rief „Esel“ du Narr,toxic,
Schönes Wetter,ok,
"""
LFS = "labeling_functions/toxic"
LEXICON = {"kind": "lexicon", "label": "toxic"}
ANIMALS = Draft("toxic", "animals", LEXICON, "narr\nesel\nkamel")


@pytest.fixture
def project(make_project):
    return make_project(
        {
            "data.csv": DATA,
            f"{LFS}/loud.toml": 'kind = "regex"\nlabel = "toxic"\npattern = "!!!"',
            f"{LFS}/eating.toml": 'kind = "regex"\nlabel = "ok"\npattern = "frisst|Danke|Wetter"',
        }
    )


def test_the_figures_of_a_draft(project):
    preview = project.editor.preview(ANIMALS)
    assert {name: rows.tolist() for name, rows in preview.groups.items()} == {
        "right": [0, 1, 6], "wrong": [2], "unlabelled": [3], "new": [1, 3, 6], "conflict": [2], "missed": [5]
    }  # fmt: skip
    assert (preview.coverage, preview.chance) == (5 / 8, 4 / 7)
    assert vars(preview.precision) == pytest.approx({"value": 0.75, "low": 0.3006, "high": 0.9544}, abs=1e-4)
    assert (preview.nearest.name, preview.nearest.similarity) == ("loud", 1 / 6)
    [row] = preview.shown(np.array([2]))
    assert (row.id, row.spans, row.gold, row.others) == ("3", [(4, 8)], "ok", {"eating": "ok"})


def test_the_table_of_entries_puts_the_bad_word_first(project):
    preview = project.editor.preview(ANIMALS)
    assert preview.entries.rows() == [("esel", 4, 2, 1, 2, 2 / 3), ("narr", 3, 3, 0, 1, 1.0), ("kamel", *[0] * 4, None)]
    assert preview.with_entry(preview.groups["right"], "esel").tolist() == [1, 6]

    narrowed = Draft("toxic", "animals", LEXICON | {"skip_quotes": True, "unless": "frisst"}, ANIMALS.lexicon_text)
    assert project.editor.preview(narrowed).entries.select("entry", "hits").rows()[:2] == [("narr", 3), ("esel", 2)]


def test_an_edited_lf_is_not_compared_with_itself(project):
    preview = project.editor.preview(project.editor.open("toxic", "loud"))
    assert (preview.nearest, preview.groups["new"].tolist()) == (None, [0, 5])


def test_a_draft_on_a_column_may_vote_any_label(project):
    assert project.editor.columns() == ["crowd"]
    preview = project.editor.preview(Draft("toxic", "crowd", {"kind": "column", "column": "crowd"}))
    assert (preview.groups["right"].tolist(), preview.groups["wrong"].tolist()) == ([0, 4], [2])


def test_a_sample_keeps_each_row_with_its_gold_label_and_other_votes(project):
    everything = Draft("toxic", "all", {"kind": "regex", "label": "ok", "pattern": "."})
    whole, part = project.editor.preview(everything), project.editor.preview(everything, rows=5)
    assert len(part.rows) == 5
    assert part.shown(np.arange(5)) == whole.shown(part.sample)


def test_drafts_leave_nothing_in_the_cache(project):
    project.workspace.votes()
    before = sorted((project.root / ".workbench").rglob("*"))
    project.editor.preview(ANIMALS)
    assert sorted((project.root / ".workbench").rglob("*")) == before


def test_lfs_that_do_not_load_or_cannot_vote_are_left_out(project):
    (project.root / LFS / "broken.toml").write_text("kind =")
    (project.root / LFS / "absent.toml").write_text('kind = "column"\ncolumn = "absent"')
    others = project.editor.preview(ANIMALS).others
    assert (others.names, others.skipped) == (["eating", "loud"], ("absent",))


def test_emoji_are_counted_across_skin_tones(project):
    assert project.editor.emoji("toxic", "ok").rows() == [("👍", 2, 2, 1.0), ("😡", 2, 2, 0.5)]


def test_an_excerpt_is_short_masks_people_and_still_matches(project):
    text = f"{'Vorwort ' * 30}@anna.b und ben@post.de sind ein Narr, {'Nachwort ' * 30}"
    short = excerpt(project.editor.files.build(ANIMALS), text)
    assert short == f"Vorwort Vorwort @USER und user@example.com sind ein Narr,{' Nachwort' * 6}"

    shouting = project.editor.files.build(Draft("toxic", "caps", {"kind": "caps", "label": "toxic"}))
    assert excerpt(shouting, f"NEIN {'und ' * 40}NIEMALS").endswith("NIEMALS")


def test_examples_that_fail_are_named(project):
    values = LEXICON | {"matches": ["Narr", "Depp"], "ignores": ["Esel", "Hund"]}
    lf = project.editor.files.build(Draft("toxic", "x", values, "narr\nesel"))
    assert failing(lf) == {"matches": ["Depp"], "ignores": ["Esel"]}


def test_the_score_change_is_that_of_training_with_and_without_the_lf(make_project):
    # Only the column tells the labels apart, so the SVC cannot.
    labels = np.random.default_rng(0).choice(["ok", "toxic"], 120)
    rows = "".join(f"Beitrag {number},{label},{label}\n" for number, label in enumerate(labels))
    project, values = make_project({"data.csv": f"text,gold,crowd\n{rows}"}), {"kind": "column", "column": "crowd"}
    change = project.editor.score_change(project.editor.preview(Draft("toxic", "crowd", values))).result()
    assert change.gain.low > 0.25

    project.train("quick")
    assert change.without == pytest.approx(project.evaluate().tasks["toxic"].score())
    project.editor.save("toxic", "crowd", values)
    project.train("quick")
    assert change.with_it == pytest.approx(project.evaluate().tasks["toxic"].score())
