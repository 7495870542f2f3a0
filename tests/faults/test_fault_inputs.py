"""Small inputs that once gave a wrong result. Each opens with comment lines, which the product never sees:

# Right: the right result, and why it is right.
# import: FLAGS      the file is imported first, with these flags and any files of its folder that they name
# ask: COMMAND ...   is run with --json on the scenario
# holds: PYTHON      must be true of the names in `Commands.results`

A file with no `holds` is only another's companion.
"""

import json
import math
import re
import shlex
from itertools import takewhile
from pathlib import Path

import pytest
from typer.testing import CliRunner

from engine.cli import app

INPUTS = [path for path in sorted(Path(__file__).parent.glob("[!_]*/*.*")) if b"# holds:" in path.read_bytes()]


def header_and_body(path):
    lines = path.read_text("utf-8").splitlines(keepends=True)
    header = list(takewhile(lambda line: line.startswith("#"), lines))
    return header, "".join(lines[len(header) :])


class Commands:
    def __init__(self, subject):
        self.subject = subject
        self.results = {"text": ""}

    def run(self, command, *flags):
        result = CliRunner().invoke(app, [command, self.subject, *flags, "--json"], catch_exceptions=False)
        output = json.loads(result.stdout) if result.stdout else None
        self.results |= {"out": output, "status": result.exit_code, "text": self.results["text"] + result.output}
        self.results["last"] = output["snapshots"][-1] if "snapshots" in (output or ()) else None
        answers = (output or {}).get("answers")
        self.results["codes"] = answers and {answer["code"] for answer in answers}
        self.results["fixes"] = answers and [fix for answer in answers for fix in answer.get("fixes", ())]
        if command == "import" and output:
            self.results["scenario"], self.subject = output, "imported.json"
            Path(self.subject).write_text(result.stdout, "utf-8")


@pytest.mark.parametrize("path", INPUTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_an_input_that_once_went_wrong_gives_the_right_result(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in path.parent.iterdir():
        Path(file.name).write_text(header_and_body(file)[1], "utf-8")
    commands = Commands(path.name)
    for line in header_and_body(path)[0]:
        step, _, rest = line.removeprefix("# ").partition(":")
        if step == "import":
            commands.run("import", *shlex.split(rest))
        elif step == "ask":
            commands.run(*shlex.split(rest))
        elif step == "holds":
            names = {"json": json, "math": math, "re": re, **commands.results}
            assert eval(rest.strip(), names), f"{rest.strip()}\n{commands.results['text'][-2000:]}"
