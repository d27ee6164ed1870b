"""What the tests of streamed exports share."""

import csv
import os
import time

SETTINGS = '[data]\ntrain = "data.csv"\nid = "id"\n[tasks.toxic]\ncolumn = "gold"\nlabels = ["ok", "toxic"]\n'
INSULT = "labeling_functions/toxic/insult.toml"
TEXTS = [f'=Idiot,\n"{n}"' if n % 3 == 0 else f"Danke schön {n}" for n in range(30)]
VOTES = ["toxic", "", ""] * 10
NUMBERS = [str(number) for number in range(1, 31)]


def read(path):
    with open(path, encoding="utf-8", newline="") as file:  # noqa: PTH123
        rows = list(csv.DictReader(file))
    return {name: [row[name] for row in rows] for name in rows[0]}


def here():
    return sorted(os.listdir())  # noqa: PTH208


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
