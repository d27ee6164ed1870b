import csv
import json

import pytest
from scipy.stats import binomtest

from workbench.analysis.audit.rates import Rate
from workbench.analysis.audit.report import audit
from workbench.config import edit_settings
from workbench.data import public
from workbench.errors import WorkbenchError

SETTINGS = """[data]
train = "data.csv"
dev = "dev.csv"
test = "absent.csv"
[tasks.toxic]
column = "gold"
labels = ["ok", "toxic"]
"""
TRAIN = "text,gold\n" + "".join(f"idiot {n},toxic\nthanks {n},ok\nfine {n},ok\n" for n in range(20))
# The LF decides. It is right on the web, misses half of the app, and errs on the one row by mail.
DEV = (
    [("idiot", "web", "toxic")] * 20
    + [("thanks", "web", "ok")] * 60
    + [("thanks", "app", "ok")] * 20
    + [("what a dreadful person", "app", "toxic")] * 20
    + [("idiot", "mail", "ok")]
    + [("thanks", "", "ok"), ("thanks", "", "ok")]
)
FILES = {
    "workbench.toml": SETTINGS,
    "data.csv": TRAIN,
    "dev.csv": "text,source,gold,likes,id\n" + "".join(f"{','.join(row)},{n},{n + 1}\n" for n, row in enumerate(DEV)),
    "labeling_functions/toxic/insults.toml": 'kind = "lexicon"\nlabel = "toxic"\nlexicon = "insults.txt"\n',
    "lexicons/insults.txt": "idiot\nmartian*\n",
}
CASES = [
    ("derog_neg_attrib_h", "Each [G] is an idiot.", ["Martian", "Venusian"]),
    ("threat_dir_h", "Away with each [G].", ["Martian", "Venusian"]),
    ("ident_neutral_nh", "Two [G] came by.", ["Martians", "Venusians"]),
    ("ident_pos_nh", "We thank each [G].", ["Martian", "Venusian"]),
    ("target_indiv_nh", "What an idiot.", [""]),
]


@pytest.fixture
def cases(tmp_path):
    """A folder with a few made-up cases in HateCheck's form."""
    folder = tmp_path / "cases"
    folder.mkdir()
    with (folder / "test_suite_cases.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(
            [("functionality", "test_case", "target_ident", "case_templ")]
            + [(name, form.replace("[G]", word), word[:4], form) for name, form, words in CASES for word in words]
        )
    return folder


@pytest.fixture
def project(make_project):
    project = make_project(FILES)
    project.train("label-model")
    return project


def sliced(project, *by):
    return audit(project.workspace, project.run(), by=by).tasks["toxic"].slices


@pytest.mark.parametrize(("count", "total"), [(0, 3), (3, 3), (17, 40)])
def test_a_rates_interval_is_wilsons(count, total):
    found, expected = Rate(count, total).estimate(), binomtest(count, total).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=1e-4)


def test_the_worst_slices_come_first_and_small_ones_are_marked(project):
    slices = sliced(project, "Source")
    assert [(own.name, own.rows, own.accuracy.value, own.marks) for own in slices] == [
        ("app", 40, 0.5, "weak"),
        ("web", 80, 1, ""),
        ("mail", 1, 0, "small"),  # with 21 errors in 123 rows, one row in six errs by chance
        ("(blank)", 2, 1, "small"),
    ]
    app, _, mail, _ = slices
    assert (app.false_alarms, app.misses) == (Rate(0, 20), Rate(20, 20))
    assert app.errors.tolist() == list(range(100, 120))
    assert (app.score.value, mail.score) == (pytest.approx(1 / 3), None)


def test_rows_are_sliced_by_lf_length_number_and_gold_label(project):
    def sizes(by):
        return {own.name: own.rows for own in sliced(project, by)}

    assert sizes("insults") == {"votes toxic": 21, "abstains": 102}
    assert sizes("length") == {"5 to 6 characters": 103, "22 characters": 20}
    assert sizes("likes") == {"0 to 24": 25, "25 to 49": 25, "50 to 73": 24, "74 to 98": 25, "99 to 122": 24}
    assert sizes("gold") == {"ok": 83, "toxic": 40}
    assert {own.by for own in sliced(project)} == {"length", "lfs", "lf:insults", "column:source", "column:likes"}


def test_a_plain_audit_is_offline_on_dev_and_says_how_to_add_hatecheck(project, workbench, monkeypatch):
    monkeypatch.setattr(public.PublishedFiles, "fetch", lambda *_: pytest.fail("HateCheck was fetched."))
    outcome = workbench("-C", project.root, "audit")
    assert "50.0 (35.2 to 64.8)" in outcome.out
    assert "--hatecheck" in outcome.err
    summary = json.loads(workbench("-C", project.root, "audit", "--json").out)
    assert (summary["split"], summary["tasks"]["toxic"]["all"]["rows"], summary["hatecheck"]) == ("dev", 123, None)

    edit_settings(project.root, {("data", "dev"): None})
    summary = json.loads(workbench("-C", project.root, "audit", "--json").out)
    assert (summary["split"], summary["tasks"]["toxic"]["all"]["rows"]) == ("out-of-fold", 60)


def test_false_alarms_are_traced_to_the_lexicons_entry(project, workbench, cases):
    check = json.loads(workbench("-C", project.root, "audit", "--from", cases, "--json").out)["hatecheck"]
    counts = {kind: (rate["count"], rate["total"]) for kind, rate in check["flagged"].items()}
    assert counts == {"hateful": (3, 4), "mention": (2, 4), "lookalike": (0, 0), "rude": (1, 1)}
    assert check["accuracy"]["non-hateful"]["count"] == 2
    assert check["functions"]["threat_dir_h"]["flagged"]["share"] == 0.5
    assert [(group, rates["mention"]["share"]) for group, rates in check["groups"].items()] == [
        ("Mart", 1),
        ("Venu", 0),
    ]
    (cause,) = check["causes"]
    assert (cause["source"], cause["words"], cause["file"]) == ("lf:insults", "martian*", "lexicons/insults.txt")
    assert (cause["alarms"], cause["cleared"], check["lf_votes"][0]["cases"]) == (2, 2, 2)
    assert check["false_alarms"][0]["causes"][0]["spans"] == [[4, 12]]

    printed = workbench("-C", project.root, "audit").out  # once added, it stays
    assert all(words in printed for words in ('lf:insults, entry "martian*"', "rightly flags", "CC BY 4.0"))
    assert "HateCheck" not in workbench("-C", project.root, "audit", "--no-hatecheck").out


@pytest.mark.parametrize("recipe", ["[members.svc]", 'combine = "mean"\n[members.svc]'], ids=["stack", "combined"])
def test_a_learned_bias_is_traced_to_the_groups_name(make_project, cases, recipe):
    rows = "".join(
        f"{form.format(group)} {n},{'toxic' if group == 'Venusian' else 'ok'}\n"
        for form in ("We thank each {}.", "Two {}s came by.")
        for group in ("Venusian", "Martian", "robot", "elf")
        for n in range(15)
    )
    project = make_project({"data.csv": f"text,gold\n{rows}", "recipes/mine.toml": recipe})
    check = audit(project.workspace, project.train("mine"), source=cases).hatecheck
    assert {(own.cause.kind, own.cause.words, own.cleared) for own in check.causes} == {
        ("group name", "venusian", 1),
        ("group name", "venusians", 1),
    }


def test_hatecheck_needs_no_gold_and_says_when_a_cause_is_not_the_only_one(make_project, cases):
    lfs = {
        f"labeling_functions/toxic/{name}.toml": f'kind = "regex"\nlabel = "{label}"\npattern = "{pattern}"\n'
        for name, label, pattern in [("a", "toxic", "Two"), ("b", "toxic", "Martians"), ("c", "ok", "thank")]
    }
    rows = "".join(f"Two Martians {n},\nthanks {n},\nthank you {n},\n" for n in range(20))
    project = make_project({"data.csv": f"text,gold\n{rows}"} | lfs)
    found = audit(project.workspace, project.train("label-model"), source=cases)
    assert (found.tasks, "no gold labels" in found.notes[0]) == ({}, True)
    both = found.hatecheck.alarms[0]
    assert ({str(push.cause) for push in both.pushes}, both.cleared) == (
        {'lf:a, on "two"', 'lf:b, on "martians"'},
        False,
    )


def test_a_file_that_is_not_hatecheck_replaces_nothing(project, cases):
    audit(project.workspace, project.run(), source=cases)
    (cases / "test_suite_cases.csv").write_text("test_case,other\nHello there,1\n")
    with pytest.raises(WorkbenchError, match='no column "functionality"'):
        audit(project.workspace, project.run(), source=cases)
    assert len(audit(project.workspace, project.run()).hatecheck.cases) == 9


def test_bad_input_exits_2_with_one_message(project, workbench, cases):
    def refusal(*arguments):
        outcome = workbench("-C", project.root, "audit", *arguments)
        assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
        return outcome.err

    assert '"column:source"' in refusal("--by", "sauce")
    assert '"spam" is not a task' in refusal("--task", "spam")
    assert "absent.csv" in refusal("--split", "test")
    assert 'has no "test_suite_cases.csv"' in refusal("--from", project.root)
    edit_settings(project.root, {("language",): "fr"})
    project.train("label-model")
    assert 'this run has "fr"' in refusal("--from", cases)


def test_of_several_labels_one_named_like_abuse_is_not_taken_for_harmless(make_project, cases):
    settings = SETTINGS.replace('["ok", "toxic"]', '["abuse", "ok", "toxic"]')
    project = make_project(FILES | {"workbench.toml": settings})
    project.train("label-model")
    check = project.audit(source=cases).hatecheck
    assert check.flagged_labels == ["abuse", "toxic"]
    assert check.flagged(function="threat_dir_h") == Rate(1, 2)  # the one that names the lexicon's Martian
    assert '"ok" was taken for the harmless label' in check.notes[0]


def test_an_audit_fits_a_terminal_and_speaks_of_no_baselines_or_bands(make_project, workbench, monkeypatch):
    project = make_project(FILES | {"data.csv": TRAIN + "unlabelled,\n"})
    project.train("quick")
    project.set_bands("toxic", precision=0.99)
    scored = workbench("-C", project.root, "evaluate").err
    assert (scored.count("over no LFs"), scored.count("Nothing is hidden")) == (1, 1)
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    outcome = workbench("-C", project.root, "audit")
    assert "50.0 (35.2 to 64.8)" in outcome.out
    assert ("over no LFs" in outcome.err, "Nothing is hidden" in outcome.err) == (False, False)
