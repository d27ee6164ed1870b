import subprocess
import sys

import numpy as np

from workbench.analysis.flags import lf_flags


def regex(pattern, label="toxic"):
    return f"kind = 'regex'\nlabel = '{label}'\npattern = '{pattern}'\n"


def flagged(make_project, rows, **patterns):
    data = "text,gold\n" + "".join(f"{text} {number},{gold}\n" for number, (text, gold) in enumerate(rows))
    files = {f"labeling_functions/toxic/{name}.toml": regex(pattern) for name, pattern in patterns.items()}
    return make_project({"data.csv": data, **files})


# Half of the rows are toxic. Of their rows, "idiot" has 20 of 20, "maybe" 4 of 10, "thanks" 0 of 12 and "rare" 0 of 2.
ROWS = [("idiot", "toxic")] * 20 + [("maybe", "toxic")] * 4 + [("maybe", "ok")] * 6
ROWS += [("thanks", "ok")] * 12 + [("rare", "ok")] * 2 + [("other", "ok")] * 4


def test_each_fault_gets_its_flag_and_a_sound_lf_none(make_project):
    patterns = {"a": "idiot", "copy": "idio", "never": "zebra", "maybe": "maybe", "rare": "rare", "thanks": "thanks"}
    flags = flagged(make_project, ROWS, **patterns).inspector.flags("toxic")

    kinds = [("copy", "duplicate"), ("maybe", "weak"), ("never", "dead"), ("thanks", "inverted")]
    assert [(flag.lf, flag.kind) for flag in flags] == kinds
    assert 'like "a"' in flags[0].message
    assert "4 of 10 rows with a gold label (40%)" in flags[1].message
    assert "would be right on 50%" in flags[1].message
    assert 'lean to "ok"' in flags[3].message


def test_without_gold_only_the_votes_are_judged(make_project):
    votes = flagged(make_project, ROWS, never="zebra", nor="gnu", thanks="thanks").inspector.votes("toxic")

    assert [(flag.lf, flag.kind) for flag in lf_flags(votes, np.full(48, -1))] == [("never", "dead"), ("nor", "dead")]


def test_labels_from_a_targeted_queue_flag_nothing(make_project):
    project = flagged(make_project, [("hm", "")] * 8 + [("idiot", "toxic")] * 10 + [("fine", "ok")] * 2, hm="hm")
    gold, rows = project.workspace.gold, project.workspace.split().rows
    for row in range(8):
        gold.set("toxic", gold.key(rows, row), "ok", "targeted")

    assert project.inspector.flags("toxic") == []
    assert project.inspector.worths("toxic")[0].statistics.precision is None


def test_flags_load_no_torch(make_project):
    root = flagged(make_project, ROWS, a="idiot", b="maybe", c="thanks").root
    script = f"import sys, workbench; workbench.Project({str(root)!r}).inspector.flags('toxic'); print(*sys.modules)"

    assert "torch" not in subprocess.check_output([sys.executable, "-c", script], text=True).split()
