import os
import subprocess
from dataclasses import dataclass

import pytest

from workbench import Project

ROWS = """text,gold
you idiot,toxic
what an idiot he is and always was,toxic
idiot is a word,ok
such a clown,toxic
my clown costume,ok
clown show,
thanks a lot,ok
the weather is fine,ok
"""


@dataclass
class Team:
    """A project, and git in its folder."""

    project: Project

    @property
    def root(self):
        return self.project.root

    @property
    def review(self):
        return self.project.review

    def git(self, *arguments, check=True):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True, check=check)
        return done.stdout.rstrip("\n")

    def start(self):
        self.git("init", "--initial-branch=main")
        self.commit("Start")
        return self

    def commit(self, message):
        self.git("add", "--all")
        self.git("commit", "--message", message)
        return self.git("rev-parse", "HEAD")

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text, encoding="utf-8")
        return path

    def regex(self, name, pattern, label="toxic", more=""):
        text = f"kind = 'regex'\nlabel = '{label}'\npattern = '{pattern}'\n{more}"
        return self.write(f"labeling_functions/toxic/{name}.toml", text)

    def python(self, name, body):
        head = "from snorkel.labeling import labeling_function\n\n@labeling_function()\n"
        return self.write(f"labeling_functions/toxic/{name}.py", f"{head}def {name}(x):\n    {body}\n")

    def hook(self, script):
        (self.root / self.write(".git/hooks/pre-commit", f"#!/bin/sh\n{script}\n")).chmod(0o755)

    def pick(self, *paths):
        return [change for change in self.review.changes() if change.path in paths]

    def committed(self):
        return self.git("show", "--format=", "--name-only", "-z").strip("\0").split("\0")


@pytest.fixture(autouse=True)
def git_config(tmp_path, monkeypatch):
    """The only settings that git sees, in place of this machine's."""
    for name in [name for name in os.environ if name.startswith("GIT_") or name == "EMAIL"]:
        monkeypatch.delenv(name)
    path = tmp_path / "gitconfig"
    path.write_text("[user]\nname = Tester\nemail = tester@example.org\n[init]\ndefaultBranch = main\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(path))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    return path


@pytest.fixture
def loose(make_project):
    """Eight rows and one LF, outside git. It votes toxic on rows 1 to 3."""
    files = {
        "data.csv": ROWS,
        ".gitignore": ".workbench/\n/data.csv\n",
        ".gitattributes": "gold/*.jsonl merge=union\n",
        "labeling_functions/toxic/insults.toml": "kind = 'lexicon'\nlabel = 'toxic'\nlexicon = 'insults'\n",
        "lexicons/insults.txt": "idiot\n",
    }
    return Team(make_project(files))


@pytest.fixture
def team(loose):
    return loose.start()


@pytest.fixture
def sample_team(sample):
    return Team(sample).start()


@pytest.fixture
def disputed(team):
    """Two merged branches give row 6 different gold labels."""
    gold, rows = team.project.workspace.gold, team.project.workspace.split().rows
    for branch, label in {"one": "ok", "two": "toxic"}.items():
        team.git("switch", "--create", branch, "main")
        gold.set("toxic", gold.key(rows, 5), label)
        team.commit(f"Label a row {label}")
    team.git("merge", "one", "--message", "Merge")
    return team
