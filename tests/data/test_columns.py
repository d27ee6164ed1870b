import polars as pl

from workbench.data.columns import find_column, guess_id, likely_labels, likely_texts

SENTENCES = ["Das sehe ich anders", "Wer soll das bezahlen", "Gute Sendung heute", "Was für ein Unsinn"]


def test_an_exact_name_wins_over_a_similar_one():
    assert find_column(["Text", "text"], "text") == "text"
    assert find_column(["id", " TEXT "], "text") == " TEXT "
    assert find_column(["texts"], "text") is None


def test_the_text_column_is_known_by_its_name_or_else_its_words():
    assert likely_texts(pl.DataFrame({"title": SENTENCES, "comment_text": SENTENCES})) == ["comment_text"]
    assert likely_texts(pl.DataFrame({"post": list("1234"), "aussage": SENTENCES})) == ["aussage"]
    assert likely_texts(pl.DataFrame({"frage": SENTENCES, "antwort": SENTENCES})) == ["frage", "antwort"]


def test_the_id_column_has_to_tell_rows_apart():
    assert guess_id(pl.DataFrame({"post_id": list("1122"), "comment_id": list("1234")})) == "comment_id"
    assert guess_id(pl.DataFrame({"id": list("1123"), "likes": list("1234")})) is None


def test_label_columns_have_few_values():
    table = pl.DataFrame({"text": SENTENCES, "site": list("abab"), "Label": ["0", "1", "", "1"], "x": list("aaaa")})
    assert likely_labels(table) == ["Label", "site"]
