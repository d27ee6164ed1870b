"""Every feature on the command line."""

from benchmarks.cases import COMMENT, COMPARED, Case
from benchmarks.lfs import TASK


def commands(case: Case) -> dict[str, list[str]]:
    """The arguments of `workbench`, in the project's folder."""
    file, out, labels = str(case.file), str(case.folder / "out.csv"), ",".join(case.labels)
    own = ["--data", file, "--label", TASK, "--labels", labels, "--language", case.language]
    return {
        "init": ["init", str(case.folder / "from-cli"), *own],
        "start": ["--help"],
        "lfs": ["lfs"],
        "votes": ["votes", file, "-o", out],
        "suggest": ["suggest", "--label", case.labels[-1]],
        "check": ["check"],
        "diff": ["diff", *([] if case.scores_diffs else ["--no-score"])],
        "train": ["train", "--recipe", "quick"],
        "evaluate": ["evaluate"],
        "audit": ["audit", "--no-hatecheck"],
        "compare": ["compare", *COMPARED],
        "explain": ["explain", COMMENT],
        "predict": ["predict", file, "-o", out],
    }
