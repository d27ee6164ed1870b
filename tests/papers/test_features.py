import numpy as np
import pytest
from pydantic import TypeAdapter
from safetensors.numpy import save_file

from workbench import WorkbenchError
from workbench.config import Settings
from workbench.papers.blocks import Blocks
from workbench.papers.features import Features, dense
from workbench.papers.frozen import FrozenEncoder
from workbench.papers.shelf import Shelf
from workbench.papers.steps import Steps, cleaned
from workbench.papers.vectors import WordVectors


def shelf(root, texts=("",), language="de", **bert):
    values = {"language": language, "data": {"train": "x"}, "tasks": {"t": {"labels": ["a", "b"]}}, "bert": bert}
    return Shelf(root, Settings.parse(values, ""), texts)


def features(own, **blocks):
    return Features.fit(TypeAdapter(Blocks).validate_python(blocks), own)


@pytest.mark.parametrize(
    ("step", "before", "after"),
    [
        ("lowercase", "ÄRGER", "ärger"),
        ("plain_unicode", "ﬁes", "fies"),
        ("drop_html", "<b>Hallo</b> &amp; 1 < 2", "Hallo & 1 < 2"),
        ("drop_links", "siehe https://example.org/a?b=1 hier", "siehe hier"),
        ("drop_mentions", "@anna an a@b.de", "an a@b.de"),
        ("drop_punctuation", "Geht's, oder? Ja.", "Geht's oder Ja."),
        ("drop_quotes", "Er sagte „du Depp“ zu mir", "Er sagte zu mir"),
        ("drop_single_letters", "Plan B ab 3", "Plan ab 3"),
        ("drop_stop_words", "Der Hund und die Katze", "Hund Katze"),
        ("letters_only", "2 Bären! ❤️", "Bären"),
        ("mask_links", "www.example.org ok", "URL ok"),
        ("mask_mentions", "@anna hi", "@USER hi"),
        ("mask_numbers", "1.200,50 und 3", "0 und 0"),
        ("mask_currencies", "5€", "5$"),
        ("emoji_words", "so_gut👍", "so_gut daumen hoch"),
        ("pad_emoji", "ja👍🏽👍nein", "ja 👍🏽 👍 nein"),
        ("rejoin_letters", "ein S K A N D A L ist a b", "ein SKANDAL ist a b"),
        ("stem", "Häuser gelaufen", "hau lauf"),
        ({"head": 2, "tail": 1}, "a b c d e", "a b e"),
        ({"head": 2, "tail": 2}, "a b c", "a b c"),
        ({"replace": "x+", "by": r"\1"}, "axxb", r"a\1b"),
    ],
)
def test_a_text_step(tmp_path, step, before, after):
    assert cleaned([before, ""], TypeAdapter(Steps).validate_python([step]), shelf(tmp_path)) == [after, ""]


def test_steps_follow_the_language_and_pass_over_one_they_lack(tmp_path):
    steps = ["drop_stop_words", "stem", "emoji_words"]
    assert cleaned(["The running dogs 👍"], steps, shelf(tmp_path, language="en")) == ["run dog thumbs up"]
    assert cleaned(["The running dogs 👍"], steps, shelf(tmp_path, language="zu")) == ["the running dogs thumbs up"]


def test_ngrams_are_counted_within_their_shares(tmp_path):
    own = shelf(tmp_path, ["a b", "a b", "a c", "a d"])
    fitted, matrix = features(own, ngrams={"longest": 2, "min_share": 0.5, "max_share": 0.9})  # "a b" and "b"
    assert dense(fitted.transform(["b x", "", "x"])).tolist() == [[0, 1], [0, 0], [0, 0]]
    assert not dense(fitted.transform([""])).any()
    assert dense(matrix)[[0, 2]] == pytest.approx(np.array([[0.5**0.5] * 2, [0, 0]]))
    assert not features(own, ngrams={"min_share": 0.6, "max_share": 0.7})[1].any()


@pytest.mark.parametrize(("of", "options"), [("words", {}), ("characters", {"analyzer": "char_wb"})])
def test_ngrams_weigh_as_in_scikit_learn_and_are_stored_without_a_word(tmp_path, of, options):
    from sklearn.feature_extraction.text import TfidfVectorizer

    train, new = ["Meine Nachbarin lügt immer", "meine Katze lügt nie nie"], ["Die Katze lügt nie, Nachbarin"]
    fitted, _ = features(own := shelf(tmp_path, train), ngrams={"of": of, "longest": 9})
    fitted.save(tmp_path / "saved")
    assert not any(b"nachbarin" in path.read_bytes().lower() for path in tmp_path.glob("saved/*/*"))
    loaded = Features.load({"ngrams": fitted.blocks[0].block}, own, tmp_path / "saved")
    expected = TfidfVectorizer(ngram_range=(1, 9), **options).fit(train).transform(new)
    assert dense(loaded.transform(new)) == pytest.approx(dense(expected), abs=1e-6)


def test_ngrams_that_a_run_spells_out_still_open(tmp_path):
    (tmp_path / "0").mkdir()
    (tmp_path / "0/ngrams.json").write_text('["hund", "katze"]')
    save_file({"idf": np.array([3, 4], np.float32)}, tmp_path / "0/arrays.safetensors")
    loaded = Features.load(TypeAdapter(Blocks).validate_python({"ngrams": {}}), shelf(tmp_path), tmp_path)
    assert dense(loaded.transform(["Katze und Hund"]))[0] == pytest.approx([0.6, 0.8])


def test_svd_and_scaling_are_fitted_on_train_and_survive_saving(tmp_path):
    own = shelf(tmp_path, ["Ja!!!", "Nein, danke.", "Vielleicht morgen?", "SO NICHT 😡😡", "ja ja"])
    blocks = {"ngrams": {"of": "characters", "svd": 2, "scale": True}, "style": {}}
    fitted, matrix = features(own, **blocks)
    assert matrix.shape == (5, 2 + 32)
    assert matrix.mean(axis=0) == pytest.approx(0, abs=1e-5)
    assert matrix[:, :2].std(axis=0) == pytest.approx(1, abs=1e-4)
    fitted.save(tmp_path / "saved")
    loaded = Features.load(TypeAdapter(Blocks).validate_python(blocks), own, tmp_path / "saved")
    assert loaded.transform(own.train[3:4])[0] == pytest.approx(matrix[3], abs=1e-4)


def test_style_counts_signs(tmp_path):
    (row,) = features(shelf(tmp_path, ["Nie WIEDER!!!"]), style={"scale": False})[1]
    assert np.expm1(row[[0, 1, 2, 6, 15]]) == pytest.approx([13, 2, 4.5, 3, 1], abs=1e-4)


def test_learned_vectors_bring_words_of_one_company_together():
    texts = [f"{pet} frisst gern futter" for pet in ("hund", "katze")] + ["auto braucht viel benzin"]
    dog, cat, car = WordVectors.learn(texts * 3, 4).means(["Hund", "katze", "auto"])
    assert dog @ cat / (dog @ dog) > 0.9 > 0.1 > dog @ car / (dog @ dog)
    assert not WordVectors.learn(["nur einmal"], 4).means(["nur"]).any()


def test_vectors_come_from_the_projects_file_if_it_names_one(tmp_path):
    (tmp_path / "papers.toml").write_text('vectors = "words.vec"')
    (tmp_path / "words.vec").write_text("2 2\nhund 1 2\nKatze 3 6\n")
    assert features(shelf(tmp_path, ["Hund und Katze", "nichts"]), vectors={})[1].tolist() == [[2, 4], [0, 0]]
    (tmp_path / "words.vec").write_text("hund 1 2\nkatze 3\n")
    with pytest.raises(WorkbenchError, match=r"words\.vec: line 2 is no word vector"):
        features(shelf(tmp_path), vectors={})


def test_a_frozen_encoder_gives_the_models_own_states_and_reads_a_text_once(tmp_path, tiny_encoder, monkeypatch):
    import torch
    from transformers import AutoModel, AutoTokenizer

    texts, read, states = ["Das ist nicht die Stadt.", "Ja"], [], FrozenEncoder._states
    monkeypatch.setattr(FrozenEncoder, "_states", lambda own, new, last: read.extend(new) or states(own, new, last))
    inputs = AutoTokenizer.from_pretrained(tiny_encoder)(texts[0], return_tensors="pt")
    with torch.no_grad():
        expected = AutoModel.from_pretrained(tiny_encoder)(**inputs).last_hidden_state[0].numpy()

    mean = features(shelf(tmp_path, texts, encoder=str(tiny_encoder)), encoder={})[1]
    first = features(shelf(tmp_path, [*texts, "Neu"], encoder=str(tiny_encoder)), encoder={"pooling": "first"})[1]
    assert mean[0] == pytest.approx(expected.mean(axis=0), abs=0.05)
    assert first[0] == pytest.approx(expected[0], abs=0.05)
    assert sorted(read) == sorted([*texts, "Neu"])

    monkeypatch.setattr("workbench.papers.frozen._LARGEST_IN_MEMORY", 1)
    stream = shelf(tmp_path, encoder=str(tiny_encoder)).encoder(None).read(texts, 1, None)
    assert np.array(stream.vectors[: len(expected)]) == pytest.approx(expected, abs=0.05)
