import pytest

from workbench.errors import WorkbenchError

INSULTS = "labeling_functions/toxic/insults.toml"


def test_an_lfs_history_includes_its_lexicon_and_both_are_restored(team):
    team.write("lexicons/insults.txt", "idiot\nclown\n")
    team.commit("Add a word")
    team.regex("insults", "fool")
    team.commit("Use a pattern")
    team.write("lexicons/insults.txt", "unused\n")
    team.commit("Edit a lexicon that it no longer uses")
    versions = team.review.history(INSULTS)
    assert [version.subject for version in versions] == ["Use a pattern", "Add a word", "Start"]
    assert team.review.restore(INSULTS, versions[1].commit) == [INSULTS, "lexicons/insults.txt"]
    assert [lf.votes for lf in team.project.statistics()] == [6]
    assert team.git("diff", "--cached") == ""


def test_a_removed_lf_can_be_brought_back(team):
    team.git("rm", INSULTS)
    team.commit("Remove it")
    assert team.review.committed_files("toxic") == [INSULTS]
    removal, start = team.review.history(INSULTS)
    assert (removal.removes, start.removes) == (True, False)
    team.review.restore(INSULTS, start.commit)
    assert [lf.name for lf in team.project.statistics()] == ["insults"]


def test_restoring_overwrites_uncommitted_edits_only_when_told_to(team):
    team.write("lexicons/insults.txt", "my work\n")
    with pytest.raises(WorkbenchError, match=r'lose the uncommitted edits of "lexicons/insults\.txt"'):
        team.review.restore(INSULTS, "HEAD")
    assert (team.root / "lexicons/insults.txt").read_text() == "my work\n"
    team.review.restore(INSULTS, "HEAD", overwrite=True)
    assert team.review.changes() == []


def test_only_lfs_are_restored(team):
    with pytest.raises(WorkbenchError, match="is no LF's file"):
        team.review.restore("labeling_functions/../workbench.toml", "HEAD")
