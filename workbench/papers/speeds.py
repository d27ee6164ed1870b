"""Rows a second on two cores without bf16, for the rough cost of a recipe. Only the first two are measured."""

TUNED = 7  # by a model of BERT-base's size
READ = 22
TRANSLATED = 3
GENERATED = 2
SEQUENCE_HEAD = 200
POOLED_HEAD = 5000
SEARCHED = 20_000  # by one fit of a scikit-learn classifier of middling cost
