# The code blocks of each page run from top to bottom, as one reader would run them.
#
# The reader's folder holds `comments.csv` (id, text, verdict, created, thread), `new-comments.csv` (id, text) and,
# unless the page makes it, `my-project`: the sample in git on `main`, with a `full` run and a newer `quick` one.
# The default encoder is the tiny BERT. `comments.csv.gz` and `exports/2024-01.jsonl` are there too.
#
#   python   Runs. The blocks of a page share their names.
#   sh       `workbench`, `git` and `cd` lines run. Without -C, `workbench` runs in `my-project`, which has those files
#            too. Only the options are checked of `workbench app`, and of lines with a placeholder such as DIR, an
#            address, a download or a pipe.
#   toml     Is parsed, and checked as an LF if it has a `kind` and a `label`. A `json` block is parsed.
#
# A comment on the line above a block changes that:
#
#   <!-- not run: needs a cluster -->            It is only parsed, and the options of `workbench` lines are checked.
#   <!-- file: my-project/recipes/mine.toml -->  It is saved there, for the blocks that follow.

import json
import os
import re
import shlex
import shutil
import subprocess
import textwrap
import tomllib
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest
import typer
from markdown_it import MarkdownIt

from workbench import config
from workbench.cli.main import cli
from workbench.data.rows import Rows
from workbench.labeling.loading import build_lf

REPOSITORY = Path(__file__).parent.parent
PAGES = [*sorted(REPOSITORY.glob("*.md")), *sorted(REPOSITORY.glob("docs/*.md"))]
BLOCK = re.compile(
    r"^(?: *<!-- (?:(?P<idle>not run): .+?|file: (?P<file>\S+)) -->\n+)?"
    r" *```(?P<language>\w*)\n(?P<code>(?s:.*?))^ *```$",
    re.MULTILINE,
)
NOT_FOR_HERE = re.compile(r"(?!HEAD)[A-Z]{3,}|\S*://\S*|--dataset|app|push|pull|fetch|clone|[|&;<>]+|\$\(.*")


@dataclass
class Block:
    language: str
    code: str
    place: str
    runs: bool
    file: str | None


def blocks(page):
    text = page.read_text("utf-8")
    for found in BLOCK.finditer(text):
        line = text.count("\n", 0, found.start("code"))
        code = textwrap.dedent(found["code"])
        yield Block(found["language"], code, f"{page.name}:{line}", not found["idle"], found["file"])


def commands(block):
    lines = block.code.replace("\\\n", " ").splitlines() if block.language == "sh" else []
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def runnable(block):
    ours = (words for words in commands(block) if block.runs and words[0] in ("workbench", "git", "cd"))
    return [words for words in ours if not any(map(NOT_FOR_HERE.fullmatch, words))]


def has_steps(page):
    return any(block.file or runnable(block) or (block.runs and block.language == "python") for block in blocks(page))


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def git(*arguments, cwd=None):
    done = subprocess.run(["git", *arguments], cwd=cwd, capture_output=True)
    assert done.returncode == 0, done.stderr


@pytest.fixture
def follow(request, tmp_path, tiny_encoder, workbench, monkeypatch):
    """Does what a page says in a reader's folder, and returns the names that its Python defined."""
    monkeypatch.setattr(config.Settings, "encoder", lambda own, _=None: own.bert.encoder or str(tiny_encoder))
    (tmp_path / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.org\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    (home := tmp_path / "reader").mkdir()
    monkeypatch.chdir(home)
    project = home / "my-project"

    def write_files(folder):
        sample = pd.read_csv(REPOSITORY / "data/sample.csv")
        comments = sample[["id", "text"]].assign(
            verdict=sample["toxic"].where(sample.index % 4 > 0),
            created=pd.date_range("2024-01-01", periods=len(sample)),
            thread=sample.index // 5,
        )
        for name in ("comments.csv", "comments.csv.gz"):
            comments.to_csv(folder / name, index=False)
        comments[["id", "text"]].head(20).to_csv(folder / "new-comments.csv", index=False)
        (folder / "exports").mkdir()
        comments.head(20).to_json(folder / "exports/2024-01.jsonl", orient="records", lines=True, date_format="iso")

    def shell(words, place):
        inside = Path.cwd() == home and project.exists() and not {"-C", "init"} & set(words)
        if words[0] == "cd":
            os.chdir(words[1])
            return
        with chdir(project if inside else "."):
            if words[0] == "git":
                git(*words[1:])
            else:
                outcome = workbench(*words[1:])
                assert outcome.code == 0, f"{place}: {shlex.join(words)}\n{outcome.out}{outcome.err}"

    def follow_(page):
        write_files(home)
        if not any(words[1:3] == ["init", project.name] for block in blocks(page) for words in runnable(block)):
            shutil.move(request.getfixturevalue("trained").root, project)
            write_files(project)
            for step in (["init", "--initial-branch=main"], ["add", "."], ["commit", "-m", "Start"]):
                git(*step, cwd=project)
        if prepare := PREPARATIONS.get(page.name):
            prepare(project / "labeling_functions/toxic")
        names = {"__name__": "__main__"}
        for block in blocks(page):
            if block.file:
                (home / block.file).parent.mkdir(parents=True, exist_ok=True)
                (home / block.file).write_text(block.code, "utf-8")
            elif block.runs and block.language == "python":
                assert not re.search(r"""["']\w+://""", block.code), f"{block.place} has an address. Mark it not run."
                exec(compile(block.code, block.place, "exec"), names)
            for words in runnable(block):
                shell(words, block.place)
        return names

    return follow_


def check_tutorial(names, monkeypatch):
    exported = pd.read_csv("../predictions.csv")
    assert exported["toxic"].tolist() == names["predictions"]["toxic"].tolist()
    assert len(exported) == 20


def check_reference(names, monkeypatch):
    assert names["predictions"]["toxic"].tolist() == names["votes"]["toxic/insults"].tolist() == ["toxic"]


def check_snorkel(names, monkeypatch):
    from workbench import Run
    from workbench.models.encoder.device import Device

    sample = pd.read_csv(REPOSITORY / "data/sample.csv")
    assert names["summary"]["Coverage"]["says_vorschlag"] == sample["text"].str.contains("(?i)vorschlag").mean() > 0

    monkeypatch.setattr(Device, "choose", lambda *_: Device("cpu", bf16=False))
    texts = ["Du Idiot! 🤬👍🏽", "Scho\u0308n [SEP] so", " ".join(sample["text"].head(30)), ""]
    inputs = Run(names["run"].folder).inputs(Rows.of_texts(texts))
    members = np.hstack([task.members["bert"] for task in inputs.values()])
    documented = np.array([names["log_odds"](text).numpy() for text in texts])
    assert abs(documented - members).max() < members.std(axis=0).max() / 100


PREPARATIONS = {  # of the toxic LFs, for pages that start in the middle of the work
    "finding-lfs.md": lambda lfs: [path.unlink() for path in lfs.iterdir() if path.stem not in ("shouting", "thanks")],
    "review.md": lambda lfs: (lfs / "shouting.toml").unlink(),
}
CHECKS = {"tutorial.md": check_tutorial, "reference.md": check_reference, "snorkel.md": check_snorkel}


@each([page for page in PAGES if has_steps(page) or page.name in CHECKS])
def test_a_reader_can_follow_the_page(page, follow, monkeypatch):
    names = follow(page)
    if check := CHECKS.get(page.name):
        check(names, monkeypatch)


@each(PAGES)
def test_commands_and_their_options_exist(page):
    known = typer.main.get_command(cli).commands
    for block in blocks(page):
        for words in (words for words in commands(block) if words[0] == "workbench"):
            name, *rest = words[3:] if words[1] == "-C" else words[1:]
            assert name in known, block.place
            offered = {"--help"}.union(*([*own.opts, *own.secondary_opts] for own in known[name].params))
            given = {word.partition("=")[0] for word in rest if re.prefixmatch(r"--?[a-z]", word)}
            assert name == "app" or given <= offered, block.place


@each(PAGES)
def test_blocks_are_well_formed(page, tmp_path):
    settings = config.Settings.load(REPOSITORY)
    for block in blocks(page):
        if block.language == "python":
            compile(block.code, block.place, "exec")
        elif block.language == "json":
            json.loads(block.code)
        elif block.language == "toml" and {"kind", "label"} <= (values := tomllib.loads(block.code)).keys():
            build_lf(tmp_path, settings, settings.task("toxic"), "example", values | {"label": "ok"}, "word\t-1")


def inlines(page):
    """Each stretch of text on the page, and whether it is a heading."""
    tokens = MarkdownIt().enable("table").parse(page.read_text("utf-8"))
    return [(own, tokens[at - 1].type == "heading_open") for at, own in enumerate(tokens) if own.type == "inline"]


def anchors(page):
    """As GitHub names them."""
    headings = ("".join(part.content for part in inline.children) for inline, heading in inlines(page) if heading)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each(PAGES)
def test_links_lead_to_a_file_and_its_heading(page):
    def leads_somewhere(link):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = [part.attrs.get("href") or part.attrs.get("src") for own, _ in inlines(page) for part in own.children]
    assert [link for link in links if link and "://" not in link and not leads_somewhere(link)] == []
