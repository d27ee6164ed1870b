import re

import numpy as np
import pytest

from benchmarks.corpus import comments


def vocabulary(texts):
    return {word for text in texts for word in re.findall(r"\w+", text.casefold())}


@pytest.mark.parametrize("language", ["de", "en"])
def test_the_vocabulary_grows_as_real_texts_does(language):
    texts = comments(30_000, language=language)
    exponent = np.log10(len(vocabulary(texts)) / len(vocabulary(texts[:3000])))
    assert 0.5 < exponent < 0.8


def test_a_seed_fixes_the_texts_and_long_ones_are_longer():
    short, long = comments(300, language="mix"), comments(300, language="mix", length="long")
    assert short == comments(300, language="mix") != comments(300, seed=1, language="mix")
    assert sum(map(len, long)) > 4 * sum(map(len, short))


def test_real_texts_are_used_as_they_are_until_they_run_out():
    real = ["Morgen kommt der Regen.", "Heute war es warm. Gestern nicht.", "Wer mag den Wind?"]
    assert sorted(comments(3, real)) == sorted(real)
    more = comments(200, real)
    assert len(more) == 200
    assert vocabulary(real) < vocabulary(more)
