"""The HateCheck tab of the Audit page."""

import streamlit as st

from workbench.analysis.audit.cases import FUNCTIONS, KINDS, Suite
from workbench.analysis.audit.hatecheck import HateCheck, hatecheck, likeliest_harmless
from workbench.analysis.audit.tracing import Alarm
from workbench.runs.run import Run
from workbench.ui import session
from workbench.ui.display import plain, show_comments
from workbench.ui.tables import chosen_row, page_of
from workbench.ui.transfers import progress_bar, typed_path
from workbench.wording import percent


def show_hatecheck(run: Run) -> None:
    project, task = session.project(), run.settings.task(session.task().name)
    suite = Suite(project.root, run.settings.language)
    if not suite.added:
        _offer(suite)
        return
    harmless = likeliest_harmless(task)
    if len(task.labels) > 2:
        harmless = st.selectbox("Harmless label", task.labels, task.index(harmless), width=220)
    with progress_bar() as progress:
        check = project.workspace.remembered(
            ("hatecheck", run.folder, task.name),
            (harmless, suite.path.stat().st_mtime_ns),
            lambda: hatecheck(suite, run, task.name, harmless, progress),
        )
    for column, (kind, (title, meaning)) in zip(st.columns(len(KINDS)), KINDS.items(), strict=True):
        rate = check.flagged(kind=kind)
        column.metric(title, f"{percent(rate.share)}%")
        column.caption(
            f"{rate.count:,} of {rate.total:,} flagged as {plain(' or '.join(check.flagged_labels))}: {meaning}."
        )
    _show_causes(check, f"{run.id} {task.name} {harmless}")
    _show_rates(check)
    accuracy = ", ".join(f"{label} {rate}" for label, rate in check.accuracy().items())
    own_terms = f"Accuracy by HateCheck's own labels, where a flag on mere rudeness is an error: {accuracy}."
    st.caption(plain(" ".join([own_terms, *check.notes, check.credit])))


def _offer(suite: Suite) -> None:
    st.markdown(
        "HateCheck has about 3,700 short test sentences. They show which kinds of hate a run misses, and whether it "
        "flags the mere mention of a group. Many of them are hateful."
    )
    st.caption(plain(suite.published.credit))
    typed = st.text_input("Folder", placeholder=f"Optional: one that holds {suite.path.name}", width=520)
    folder = typed.strip().strip('"')
    if st.button("Add HateCheck" if folder else "Download HateCheck", type="primary"):
        with st.spinner("Adding HateCheck"):
            suite.add(typed_path(folder, suite.root) if folder else None)
        st.rerun()


def _show_causes(check: HateCheck, key: str) -> None:
    st.subheader("False alarms on harmless mentions", anchor=False)
    if causes := check.causes:
        left, right = st.columns([3, 2], gap="medium")
        table = [{"Cause": str(own.cause), "Alarms": len(own.alarms), "Gone without it": own.cleared} for own in causes]
        with left:
            chosen = causes[chosen_row(table, f"causes {key}") or 0]
            st.caption("Each alarm counts for its strongest cause. Click a cause to see its sentences.")
        with right:
            st.markdown(f"**{plain(str(chosen.cause))}.** {plain(chosen.cause.remedy)}.")
            listing = st.container(height=340, border=False)
            alarms = chosen.alarms[page_of(len(chosen.alarms), f"alarms {key} {chosen.cause}")]
            with listing:
                show_comments((alarm.text, alarm.pushes[0].spans, _weights(alarm)) for alarm in alarms)
    else:
        st.success("No harmless mention of a group is flagged.")
    if check.lf_votes:
        st.caption("These LFs vote to flag harmless mentions, whatever the stack makes of it.")
        votes = [{"LF": str(cause), "File": cause.file, "Cases": count} for cause, count in check.lf_votes]
        st.dataframe(votes, hide_index=True)


def _weights(alarm: Alarm) -> str:
    return " · ".join(f"{push.cause} {push.weight:+.2f}" for push in alarm.pushes)


def _show_rates(check: HateCheck) -> None:
    st.subheader("Flagged, by target group", anchor=False)
    groups = [
        {"Group": name} | {KINDS[kind][0]: str(rate) for kind, rate in rates.items()}
        for name, rates in check.groups().items()
    ]
    st.dataframe(groups, hide_index=True)
    st.subheader("Flagged, by function", anchor=False)
    functions = [
        {
            "Cases": KINDS[FUNCTIONS[name][0]][0],
            "Function": FUNCTIONS[name][1],
            "Its name in HateCheck": name,
            "Sentences": rate.total,
            "Flagged": rate.share,
        }
        for name, rate in check.functions().items()
    ]
    bar = st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1)
    st.dataframe(functions, hide_index=True, column_config={"Flagged": bar}, height="content")
