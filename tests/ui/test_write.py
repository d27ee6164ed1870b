import threading
import tomllib
from unittest.mock import patch

import pytest

from workbench.analysis import editor

DATA = """text,gold
@anna du Narr!!!,toxic
Ein **Narr** <b>und</b> ein Esel 😡,toxic
Der Esel frisst 😡,ok
Noch ein Esel,
HAU ENDLICH ab!!!,toxic
Schönes Wetter,ok
"""
LFS = "labeling_functions/toxic"
LOUD = '# Ours.\nkind = "regex"\nlabel = "toxic"\npattern = "!!!"\n'
WORDS = 'kind = "lexicon"\nlabel = "toxic"\nlexicon = "words.txt"\n'


@pytest.fixture(autouse=True)
def score_gate(monkeypatch):
    """Holds the score change back, so that no test waits for it unless it opens the gate."""
    gate, ended, score = threading.Event(), threading.Event(), editor.score_change
    monkeypatch.setattr(
        editor, "score_change", lambda *given: gate.wait() and (None if ended.is_set() else score(*given))
    )
    yield gate
    ended.set()
    gate.set()


@pytest.fixture
def root(make_project):
    files = {f"{LFS}/loud.toml": LOUD, f"{LFS}/words.toml": WORDS, "lexicons/words.txt": "frisst\n"}
    return make_project({"data.csv": DATA} | files).root


@pytest.fixture
def app(open_page, root):
    return open_page(root, "write")


def widget(app, label):
    kinds = ("text_input", "text_area", "selectbox", "multiselect", "number_input", "checkbox", "slider", "button")
    assert not app.exception
    return next(found for kind in kinds for found in getattr(app, kind) if found.label == label)


def fill(app, values):
    for label, value in values.items():
        widget(app, label).set_value(value).run()
    assert not app.exception


def press(app, label):
    assert not widget(app, label).click().run().exception


def figures(app):
    return {metric.label: metric.value for metric in app.metric}


def comments(app):
    return "".join(html.proto.body for html in app.get("html"))


def saved(root, name):
    return tomllib.loads((root / LFS / f"{name}.toml").read_text(encoding="utf-8"))


def test_a_draft_is_previewed_and_saved_while_its_score_is_pending(app, root):
    fill(app, {"Entries": "narr\nesel", "Name": "animals"})
    assert figures(app) == {"Coverage": "66.7%", "Precision": "67%", "Score change": "…"}
    assert "Ein **<mark>Narr</mark>** &lt;b&gt;und&lt;/b&gt; ein <mark>Esel</mark>" in comments(app)
    assert app.dataframe[0].value[["entry", "hits", "precision"]].values.tolist() == [["esel", 3, 0.5], ["narr", 2, 1]]
    assert "No other LF covers **2** of its rows. Nearest LF: **words**, 25% alike." in app.markdown[0].value
    press(app, "Save")
    assert saved(root, "animals") == {"kind": "lexicon", "label": "toxic", "lexicon": "animals.txt"}
    assert (root / "lexicons" / "animals.txt").read_text() == "narr\nesel\n"


def test_the_score_change_follows_and_is_marked_optimistic(open_page, sample, score_gate):
    app = open_page(sample.root, "write")
    fill(app, {"Labeling function": "insults"})
    score_gate.set()
    change = app.session_state["write-score"][1].result()
    assert figures(app.run())["Score change"] == f"{100 * (change.with_it - change.without):+z.1f}"
    assert any("optimistic" in caption.value for caption in app.caption)


@pytest.mark.parametrize(
    ("typed", "keys", "coverage"),
    [
        ({"Kind": "regex", "Pattern": r"\bEsel$"}, {"pattern": r"\bEsel$"}, "16.7%"),
        ({"Kind": "emoji", "Emoji": ["😡"]}, {"emojis": ["😡"]}, "33.3%"),
        ({"Kind": "caps", "Letters per word": 3}, {"min_length": 3}, "16.7%"),
        ({"Kind": "length", "Most words": 3}, {"max_words": 3}, "83.3%"),
        ({"Kind": "tokens", "Token patterns": '[{LOWER = "ein"}]'}, {"patterns": [[{"LOWER": "ein"}]]}, "33.3%"),
        ({"Entries": "narr,-2\nesel,-1", "Score up to": -2.5}, {"lexicon": "x.txt", "max_score": -2.5}, "16.7%"),
    ],
)
def test_each_kind_has_a_form(app, root, typed, keys, coverage):
    fill(app, typed | {"Name": "x"})
    press(app, "Save")
    assert figures(app)["Coverage"] == coverage
    assert saved(root, "x") == {"kind": typed.get("Kind", "lexicon"), "label": "toxic"} | keys


def test_a_model_runs_only_on_request(app, root, tiny_encoder):
    fill(app, {"Kind": "similar", "Example sentences": "Schönes Wetter", "Sentence encoder": str(tiny_encoder)})
    assert not (root / ".workbench" / "scores").exists()
    press(app, "Run the model")
    fill(app, {"Threshold": 0.99})
    assert figures(app)["Coverage"] == "16.7%"


def test_a_draft_survives_other_pages_kinds_and_lfs(app):
    fill(app, {"Kind": "regex", "Pattern": "Esel", "Name": "donkey"})
    draft = widget(app, "Labeling function").value
    fill(app, {"Kind": "caps", "Labeling function": "loud"})
    app.switch_page("workbench/ui/pages/review.py").run().switch_page("workbench/ui/pages/write.py").run()
    fill(app, {"Labeling function": draft, "Kind": "regex"})
    assert (widget(app, "Name").value, widget(app, "Pattern").value) == ("donkey", "Esel")


def test_a_row_is_pinned_as_a_masked_excerpt(app, root):
    fill(app, {"Labeling function": "loud"})
    press(app, "Pin")
    assert widget(app, "Excerpt").value == "@USER du Narr!!!"
    fill(app, {"Excerpt": "du Narr!!!"})
    press(app, "Must ignore")
    assert "does not ignore" in app.warning[0].value
    press(app, "Save")
    assert (root / LFS / "loud.toml").read_text() == f'{LOUD}ignores = ["du Narr!!!"]\n'


def test_an_lf_is_renamed_disabled_and_deleted(app, root):
    fill(app, {"Labeling function": "loud", "Name": "Words", "Enabled": False})
    press(app, "Save")
    assert "already" in app.error[0].value
    fill(app, {"Name": "noisy"})
    press(app, "Save")
    assert saved(root, "noisy")["enabled"] is False
    press(app, "Delete noisy")
    assert [path.name for path in (root / LFS).iterdir()] == ["words.toml"]


def test_a_second_tab_does_not_overwrite_the_first_in_silence(app, open_page, root):
    second = open_page(root, "write")
    for tab, pattern in ((app, "first"), (second, "second")):
        fill(tab, {"Labeling function": "loud", "Pattern": pattern})
    for tab in (app, second):
        press(tab, "Save")
    assert saved(root, "loud")["pattern"] == "first"
    assert '+pattern = "first"' in second.code[0].value
    press(second, "Keep my version")
    press(second, "Save")
    assert saved(root, "loud")["pattern"] == widget(app.run(), "Pattern").value == "second"


def test_a_shared_lexicon_is_changed_only_with_leave_or_copied(app, root):
    fill(app, {"Lexicon": "words.txt", "Entries": "frisst\nsäuft", "Name": "more"})
    press(app, "Save")
    assert "is also read by" in app.error[0].value
    fill(app, {"Lexicon": "New list"})
    press(app, "Save")
    lexicons = {path.name: path.read_text(encoding="utf-8") for path in (root / "lexicons").iterdir()}
    assert lexicons == {"words.txt": "frisst\n", "more.txt": "frisst\nsäuft\n"}


def test_a_broken_file_is_repaired_on_the_page(app, root):
    (root / LFS / "loud.toml").write_text("kind = regex")
    fill(app.run(), {"Entries": "narr"})
    assert figures(app)["Coverage"] == "33.3%"
    fill(app, {"Labeling function": "loud", "File": LOUD})
    press(app, "Save")
    assert (widget(app, "Pattern").value, len(app.warning), len(app.error)) == ("!!!", 0, 0)


def test_another_tab_does_not_restart_the_score_change(app, open_page, root):
    fill(app, {"Entries": "narr"})
    pending = app.session_state["write-score"][1]
    fill(open_page(root, "write"), {"Entries": "esel"})
    fill(app, {"Name": "fools"})
    assert app.session_state["write-score"][1] is pending


def test_a_half_typed_pattern_gets_a_hint(app):
    fill(app, {"Kind": "regex", "Pattern": "(Esel"})
    assert "not a Python regular expression" in app.warning[0].value


def test_a_python_lf_is_shown_but_not_edited(app, root):
    source = "@labeling_function()\ndef donkey(x):\n    return 1 if 'Esel' in x.text else -1"
    (root / LFS / "own.py").write_text(f"from snorkel.labeling import labeling_function\n{source}\n")
    fill(app.run(), {"Labeling function": "donkey"})
    assert (app.code[0].value, figures(app)["Coverage"]) == (source, "50.0%")
    assert not app.text_area and not app.text_input


def test_the_first_lf_of_a_project_without_gold(make_project, open_page):
    settings = '[data]\ntrain = "data.csv"\n[tasks.toxic]\nlabels = ["ok", "toxic"]\n'
    app = open_page(make_project({"workbench.toml": settings, "data.csv": "text\nDu Narr\nHallo\n"}).root, "write")
    fill(app, {"Entries": "narr"})
    assert figures(app) == {"Coverage": "50.0%", "Precision": "–", "Score change": "–"}


def test_an_edit_that_comes_along_with_a_change_of_kind_leaves_no_foreign_key(app, root):
    widget(app, "Inflected forms").check()
    fill(app, {"Kind": "regex", "Pattern": "Esel", "Name": "donkey"})
    press(app, "Save")
    assert tomllib.loads((root / LFS / "donkey.toml").read_text()).keys() == {"kind", "label", "pattern"}


def test_a_widget_that_is_gone_changes_nothing(app):
    """A slow browser still reports it."""
    fill(app, {"Entries": "Narr"})
    gone = widget(app, "Entries")
    late = app.session_state._state._state._get_widget_metadata(gone.id).callback
    fill(app, {"Lexicon": "words.txt"})
    with patch("streamlit.session_state", {gone.key: "Narr"}):
        late()
    assert widget(app.run(), "Entries").value == "frisst\n"


def test_a_draft_is_recovered_after_a_reload(app, open_page, root):
    fill(app, {"Entries": "Narr", "Name": "fool"})
    reloaded = open_page(root, "write")
    assert widget(reloaded, "Entries").value == ""
    press(reloaded, "Recover 1 draft")
    press(reloaded, "Save")
    assert (root / "lexicons/fool.txt").read_text() == "Narr\n"
    assert not [button for button in open_page(root, "write").button if "Recover" in button.label]


def test_a_draft_survives_a_visit_to_another_project(app, sample):
    fill(app, {"Entries": "Narr"})
    app.session_state["opening"] = sample.root
    app.run().switch_page("workbench/ui/pages/write.py").run()
    assert widget(app, "Entries").value == ""
    fill(app, {"Project": "project"})
    assert widget(app, "Entries").value == "Narr"
