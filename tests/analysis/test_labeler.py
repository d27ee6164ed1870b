import pytest

from workbench.errors import WorkbenchError

WORDS = ["heute", "morgen", "gestern", "hier", "dort", "immer", "wieder", "leider", "wirklich", "doch"]
CLEAR = "".join(
    f"{text} {first} {second},{gold}\n"
    for text, gold in (("du dummer Idiot", "toxic"), ("vielen lieben Dank", "ok"))
    for first in WORDS
    for second in WORDS[:4]
)


@pytest.fixture
def project(make_project):
    return make_project({"data.csv": "text,gold\neins,\nzwei,\ndrei,\nvier,ok\n"})


def drain(queue, label):
    texts = []
    while card := queue.current():
        texts.append(card.text)
        queue.answer(card, label)
    return texts


def test_the_random_queue_asks_once_for_each_row_without_gold(project):
    assert sorted(drain(project.labeler.queue("toxic"), "toxic")) == ["drei", "eins", "zwei"]
    assert project.labeler.counts("toxic") == {"ok": 1, "toxic": 3}
    assert not project.workspace.split().targeted["toxic"].any()


def test_skipping_stores_nothing(project):
    assert len(drain(project.labeler.queue("toxic"), None)) == 3
    assert not (project.root / "gold").exists()


def test_a_second_answer_to_a_card_does_nothing(project):
    queue = project.labeler.queue("toxic")
    card = queue.current()
    queue.answer(card, "ok")
    queue.answer(card, "toxic")
    assert project.labeler.counts("toxic") == {"ok": 2, "toxic": 0}


def test_a_queue_passes_over_rows_that_another_has_labelled(project):
    first = project.labeler.queue("toxic")
    first.current()
    drain(project.labeler.queue("toxic"), "ok")
    assert first.current() is None


def test_undo_takes_back_the_queues_own_answer_and_shows_its_row_again(project):
    mine, theirs = project.labeler.single("toxic", "4"), project.labeler.single("toxic", "1")
    drain(mine, "toxic")
    drain(theirs, "toxic")
    mine.undo(mine.answers[-1])
    assert project.workspace.split().gold["toxic"].tolist() == [1, -1, -1, 0]
    assert (mine.current().text, mine.current().gold) == ("vier", "ok")


def test_an_answer_reaches_its_text_after_the_file_was_reordered(project):
    queue = project.labeler.single("toxic", "1")
    card = queue.current()
    (project.root / "data.csv").write_text("text,gold\nneu,\nzwei,\neins,\n")
    queue.answer(card, "toxic")
    assert project.workspace.split().gold["toxic"].tolist() == [-1, -1, 1]


def test_a_targeted_label_joins_the_sample_once_its_row_is_drawn_at_random(project):
    drain(project.labeler.single("toxic", "2"), "ok")
    assert project.workspace.split().targeted["toxic"].tolist() == [False, True, False, False]
    assert "zwei" in drain(project.labeler.queue("toxic"), "ok")
    assert not project.workspace.split().targeted["toxic"].any()


def test_the_informative_queue_starts_with_the_row_that_could_be_either(make_project):
    unlabelled = "du dummer Idiot,\nxyz qqq,\nvielen lieben Dank,\n"
    project = make_project({"data.csv": f"text,gold\n{CLEAR}{unlabelled}"})
    assert drain(project.labeler.queue("toxic", "informative"), "ok")[0] == "xyz qqq"
    assert project.workspace.split().targeted["toxic"].sum() == 3


def test_the_mislabelled_queue_finds_a_planted_error_and_accepts_its_confirmation(make_project):
    project = make_project({"data.csv": f"text,gold\n{CLEAR}du dummer Idiot du,ok\n"})
    assert drain(project.labeler.queue("toxic", "mislabelled"), "ok") == ["du dummer Idiot du"]
    assert project.labeler.queue("toxic", "mislabelled").current() is None


def test_unknown_queues_and_ids_are_refused(project):
    with pytest.raises(WorkbenchError, match='Use "random"'):
        project.labeler.queue("toxic", "best")
    with pytest.raises(WorkbenchError, match='No row has the id "9"'):
        project.labeler.single("toxic", "9").current()
