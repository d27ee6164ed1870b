"""The projects that `faces` works on."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import lfs
from benchmarks.options import Corpus
from workbench import scaffold
from workbench.arrays import Ints
from workbench.data.plan import Plan
from workbench.review.review import QUICKLY_SCORED_ROWS

type Steps = dict[str, Callable[[], object]]
"""What a face does for each feature, in an order that works."""

SEARCH, PATTERN, COMMENT = "nicht, not", r"(?i)\b(?:und|and)\b", "Danke, you are an idiot!!!"
COMPARED = ["quick", "label-model"]
"""What the user types, in every face."""
_GOLD_ROWS, _WRONG_GOLD = 5000, 0.1
_WIDE_LFS, _WIDE_LABELS, _WIDE_ENTRIES = 500, 50, 100_000
_CUES_PER_LF, _STOP_WORDS = 4, 100


@dataclass(frozen=True)
class Case:
    """A file of texts with some made-up gold labels, and a project on it whose last change is not committed."""

    folder: Path
    rows: int
    wide: bool
    language: str

    @property
    def title(self) -> str:
        return f"{'Wide, ' * self.wide}{self.rows:,} rows"

    @property
    def file(self) -> Path:
        return self.folder / "comments.csv"

    @property
    def root(self) -> Path:
        return self.folder / "project"

    @property
    def labels(self) -> list[str]:
        return [f"topic{number:02}" for number in range(_WIDE_LABELS)] if self.wide else lfs.LABELS

    @property
    def scores_diffs(self) -> bool:
        return self.rows <= QUICKLY_SCORED_ROWS

    @property
    def plan(self) -> Plan:
        labels = tuple(self.labels)
        return Plan(self.file, "text", "id", (lfs.TASK,), labels=labels, language=self.language)

    def write(self, corpus: Corpus) -> None:
        texts, random = corpus.texts(self.rows), np.random.default_rng(0)
        judged = texts.head(_GOLD_ROWS)
        cues = _common_words(judged).slice(_STOP_WORDS, _WIDE_LFS * _CUES_PER_LF).to_list() if self.wide else []
        gold = _first_cue(judged, cues) if self.wide else judged.str.contains("!").to_numpy()
        guesses = random.integers(len(self.labels), size=len(gold))
        gold = np.where((gold < 0) | (random.random(len(gold)) < _WRONG_GOLD), guesses, gold)
        column = pl.Series(self.labels).gather(gold).extend_constant(None, self.rows - len(gold))
        self.folder.mkdir(parents=True)
        pl.DataFrame({"text": texts, lfs.TASK: column}).with_row_index("id").write_csv(self.file)

        scaffold.create_from_file(self.root, self.plan)
        if self.wide:
            self._write_wide_lfs(cues, corpus)
        else:
            lfs.write_lfs(self.root)
        author = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "commit.gpgsign=false"]
        for command in (["init"], ["add", "."], [*author, "commit", "-m", "Add the LFs"]):
            subprocess.run(["git", *command], cwd=self.root, check=True, capture_output=True)
        lfs.write_lf(self.root, "added", {"kind": "regex", "label": self.labels[1], "pattern": r"\w!(?:\s|\Z)"})

    def _write_wide_lfs(self, cues: list[str], corpus: Corpus) -> None:
        """With the uncommitted one, 500: patterns and lexicons of a few words each, and one huge lexicon."""
        for number in range(_WIDE_LFS - 2):
            name, label, words = f"cue{number:03}", self.labels[number % _WIDE_LABELS], cues[number::_WIDE_LFS]
            if number % 2:
                lfs.write_lexicon_lf(self.root, name, label, words)
            else:
                pattern = rf"(?i)\b(?:{'|'.join(words)})\b"
                lfs.write_lf(self.root, name, {"kind": "regex", "label": label, "pattern": pattern})
        # Rare words of other texts, pairs of them, and some with a wildcard.
        rare = _common_words(corpus.texts(60_000, seed=2)).slice(10_000).shuffle(0)
        entries = pl.concat([rare.head(1000) + "*", rare.head(_WIDE_ENTRIES // 2)])
        pairs = (rare.sample(2 * _WIDE_ENTRIES, with_replacement=True, seed=seed) for seed in (1, 2))
        entries = pl.concat([entries, next(pairs) + " " + next(pairs)]).unique(maintain_order=True)
        lfs.write_lexicon_lf(self.root, "huge", self.labels[0], entries.head(_WIDE_ENTRIES).to_list())


def _words(texts: pl.Series) -> pl.Series:
    return texts.str.to_lowercase().str.extract_all(r"\p{L}+")


def _common_words(texts: pl.Series) -> pl.Series:
    counts = _words(texts).explode(empty_as_null=False).value_counts()
    return counts.sort("count", "text", descending=True)["text"]


def _first_cue(texts: pl.Series, cues: list[str]) -> Ints:
    """The label of each text's first cue, or -1."""
    label = {cue: place % _WIDE_LABELS for place, cue in enumerate(cues)}
    return np.array([next((label[word] for word in words if word in label), -1) for words in _words(texts).to_list()])
