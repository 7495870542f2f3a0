"""The Import tab: the files and the report on the left, and on the right whatever there is to do next."""

from functools import partial

import streamlit as st

from engine.api.files import Agreement, UnitQuestion, dump_command, import_guide
from engine.api.notation import MAX_IMPORT_BYTES, MAX_UPLOAD_BYTES, counted, some_of
from engine.api.stand_ins import caveats

from ..callbacks import run_callbacks, when_clicked, when_edited
from ..drops import drop_zone, most_bytes_to_import
from ..live.session import take_recording
from ..navigation import PAGES
from ..playhead import Playhead, move_playhead
from ..state import current_scenario
from ..text import escape_markdown, list_bullets, list_problems
from .batch import (
    Batch,
    add_files,
    change,
    change_file,
    current_batch,
    finish_import,
    remove_file,
    replace_namesake,
    run_import,
    start_another,
)
from .columns import ask_unit, column_pickers
from .stand_in_form import apply_workloads, stand_in_form
from .trace_questions import ask_checkpoints, ask_tolerations
from .waiting import show_call

_HEADINGS = {
    "Read": ":green[:material/check_circle:] **Read**",
    "Does not add up": ":red[:material/error:] **Does not add up**",
    "Assumed": ":orange[:material/help:] **Assumed**",
    "Ignored": ":gray[:material/visibility_off:] **Ignored**",
}
_MANIFESTS = "Your manifests, such as Deployments, Jobs, JobSets, SparkApplications and quotas, or a dump"
_OTHER_SOURCES = {
    "Slurm": "`sacct -a -X -P -S 2026-03-01 -o JobID,Account,Submit,Start,End,Elapsed,State,AllocTRES`",
    "Anything else": "A job trace or a node list as CSV. You pick its columns here",
}
_MOST_PODS = 20
_MERGING = "import-merging"


def import_tab() -> None:
    batch = current_batch()
    if batch.awaits_import or (batch.background and batch.background.call.task.state == "done"):
        with st.spinner("Reading your files", show_time=True):
            when_clicked(run_import if batch.awaits_import else finish_import)()
            run_callbacks()
        st.rerun()  # The top bar was drawn from the scenario before.
    left, right = st.columns([5, 7], gap="medium")
    with left:
        _choose_files(batch)
        if batch.imported and batch.is_complete:
            with st.container(key="import-report", gap="xsmall"):
                for heading, lines in batch.imported.report.sections().items():
                    st.markdown(f"{_HEADINGS[heading]}\n{list_bullets(lines)}")
        elif not any(file.table for file in batch.files):
            _show_dump_command()
    with right:
        _next_step(batch)


def _take(files: dict[str, bytes]) -> None:
    if not take_recording(files):
        add_files(files)


def _choose_files(batch: Batch) -> None:
    with st.container(key="drop-zone"):
        label = "Drop in one or more files, in YAML, JSON or CSV. They may be gzipped"
        drop_zone(label, "import", _take, most_bytes=most_bytes_to_import())
    st.session_state[_MERGING] = batch.merging
    st.radio(
        "What the files become",
        [False, True],
        format_func=["Make a new scenario", f"Merge into *{escape_markdown(batch.base.name)}*"].__getitem__,
        key=_MERGING,
        on_change=when_edited(lambda: change(merging=st.session_state.get(_MERGING, batch.merging))),
        horizontal=True,
        label_visibility="collapsed",
    )
    if batch.files:
        with st.container(key="dropped", horizontal=True, vertical_alignment="center", gap="xxsmall"):
            st.caption("In this import:", width="content")
            for file in batch.files:
                st.button(
                    escape_markdown(file.name),
                    key=f"remove {file.id}",
                    icon=":material/close:",
                    icon_position="right",
                    help="Take this file out of the import",
                    on_click=when_clicked(remove_file, file.id),
                )
            if batch.imported:
                st.button("Start another import", type="tertiary", on_click=when_clicked(start_another))


def _next_step(batch: Batch) -> None:
    has_caveats = bool(caveats(current_scenario()))
    with st.container():
        _ask_about_namesakes(batch)
        _show_problems(batch)
        if background := batch.background:
            show_call(background.call, "import", partial(run_import, keeps_edits=background.keeps_edits))
        if batch.is_complete and (batch.imported or has_caveats):
            _show_result(batch)
    with st.container():
        for file in batch.files:
            if file.table:
                column_pickers(batch, file, file.table)
    if batch.is_complete and has_caveats:
        stand_in_form()
    elif not batch.files or not all(isinstance(problem, UnitQuestion) for problem in batch.problems):
        _show_guide()


def _show_guide() -> None:
    sources = [("Kubernetes", _MANIFESTS), *import_guide(), *_OTHER_SOURCES.items()]
    rows = [f"| {system} | {files} |" for system, files in sources]
    with st.container(key="import-guide", gap="xsmall"):
        st.markdown("**One file is enough.** What it does not give, such as the workload, gets a marked stand-in.")
        st.markdown("\n".join(["| You run | Drop in |", "|---|---|", *rows]))
        st.caption("Files are only read, and nothing in them is run. Each file's kind is recognised from its content.")


def _show_dump_command() -> None:
    with st.container(key="dump-command", gap="xsmall"):
        st.markdown("**To see a Kubernetes cluster as it stands**, run this and drop in `cluster.json`.")
        st.code(dump_command(), language="bash")
        st.caption(
            "It reads no Secrets, but pods' environment variables are in the file. If the cluster lacks Kueue, "
            "Karpenter or KubeRay, kubectl says so and the dump is still complete."
        )
        if most_bytes_to_import() < MAX_IMPORT_BYTES:
            st.caption(
                f"This shared server takes files of up to {MAX_UPLOAD_BYTES // 2**20} MiB. Pack a larger dump with "
                "`gzip cluster.json`, or run `scalescope import cluster.json -o cluster.yaml` and drop in the result."
            )


def _ask_about_namesakes(batch: Batch) -> None:
    names = {file.name for file in batch.files}
    for file in (file for file in batch.files if file.namesake in names):
        earlier, later = escape_markdown(file.namesake), escape_markdown(file.name)
        with st.container(key=f"namesake-{file.id}", horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"Two files are called **{earlier}**. Both are read, the second as **{later}**.", width="stretch"
            )
            st.button("Replace the first", key=f"replace {file.id}", on_click=when_clicked(replace_namesake, file.id))
            keep = when_clicked(partial(change_file, file.id, namesake=""))
            st.button("Keep both", key=f"keep {file.id}", on_click=keep)


def _show_problems(batch: Batch) -> None:
    questions = [problem for problem in batch.problems if isinstance(problem, UnitQuestion)]
    if questions:
        for question in questions:
            ask_unit(next(file for file in batch.files if file.name == question.file), question)
    elif batch.problems:
        heading = "**Nothing was imported**, and your scenario is as it was."
        remedy = "Drop the corrected file in again, or take it out."
        if batch.edits_conflict:
            remedy = "The files conflict with your edits. Take a file out, or import them without the edits."
        st.error(f"{heading} {remedy}\n\n{list_problems(batch.problems)}", icon=":material/error:")
        if batch.edits_conflict:
            without_edits = when_clicked(partial(run_import, keeps_edits=False))
            st.button("Import without my edits", on_click=without_edits, help="Undo brings them back.")
    elif batch.dropped_edits:
        names = escape_markdown(some_of(batch.dropped_edits))
        st.warning(f"The import no longer has {names}, which you had edited. **Undo** brings it back as it was.")


def _show_result(batch: Batch) -> None:
    scenario = current_scenario()
    counts = {"pool": len(scenario.pools), "queue": len(scenario.scheduler.queues), "job": len(scenario.jobs)}
    counts["Ray cluster"] = len(scenario.ray_clusters)
    sizes = ", ".join(counted(number, noun) for noun, number in counts.items() if number)
    with st.container(key="import-result", horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{escape_markdown(scenario.name)}** is open and ready to run.  \n{sizes}", width="stretch")
        is_leaving = st.button("Simulate", key="simulate", type="primary", icon=":material/play_arrow:")
    if batch.imported and batch.imported.agreement:
        _show_agreement(batch.imported.agreement)
    ask_tolerations(batch)
    is_accepted = ask_checkpoints(batch) if batch.takes_checkpoints else True
    if is_leaving and is_accepted and apply_workloads():
        if batch.imported and batch.imported.agreement:  # A dump's pods arrive at 0s, and its owner wants to see them.
            move_playhead(Playhead(position=None))
        st.switch_page(PAGES["Simulate"])


def _show_agreement(agreement: Agreement) -> None:
    with st.container(key="import-agreement", gap="xsmall"):
        if not agreement.disagreements:
            st.success(agreement.sentence, icon=":material/check_circle:")
            return
        st.warning(f"{agreement.sentence} What is listed under Ignored may explain that.", icon=":material/warning:")
        shown = agreement.disagreements[:_MOST_PODS]
        rows = (" | ".join(map(escape_markdown, (each.pod, each.kubernetes, each.simulation))) for each in shown)
        st.markdown("\n".join(["| Pod | Kubernetes | Simulation |", "|---|---|---|", *(f"| {row} |" for row in rows)]))
        if (more := len(agreement.disagreements) - len(shown)) > 0:
            st.caption(f"There are {more:,} more. `scalescope import --json` lists them all.")
