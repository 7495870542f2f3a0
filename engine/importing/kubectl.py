"""The command that dumps a cluster, and what else kubectl prints: tables, descriptions and messages."""

import re

from ..formats import Importer, Report
from ..formats.values import refuse_file
from ..registry import parts

_KINDS = (
    "nodes,namespaces,pods,deployments,statefulsets,daemonsets,jobs,cronjobs,services,poddisruptionbudgets,"
    "resourcequotas,limitranges,priorityclasses,runtimeclasses,horizontalpodautoscalers -A"
)
_TOP_CHARACTERS = 4000
_PROMPT = r"(?:[^\s#][^\n]{0,120}?)?[$%#>\u276f] +(?:kubectl|k|oc) +(?:get|describe|top|cluster-info) [^\n]*"
_TABLE = re.compile(
    r"(?:NAMESPACE +)?(?:NAME|LAST SEEN) {2,}[A-Z][^,;|\t\n]*\b(?:AGE|STATUS|MESSAGE|MEMORY\(bytes\))[^,;|\t\n]*\n"
    r"|(?:\S+ +){1,2}(?:\d+/\d+ +[A-Z][\w:/]+ +\d|(?:Not)?Ready\S* +\S+ +\w+ +v\d)"
)
_DESCRIPTION = re.compile(r"Name: +\S+\n(?:.*\n){0,20}?(?:Namespace|Labels|Roles): +\S")
_MESSAGE = re.compile(
    r"\n(?:error: the server doesn't have|Error from server|Warning: |No resources found|[EWI]\d{4} \d\d:)[^\n]*"
)
_LOG = re.compile(r"\n==== START logs for container .*?\n==== END logs for container [^\n]*", re.DOTALL)


def dump_command(separator: str = "\n  ") -> str:
    """Each optional kind has a call of its own, because kubectl prints nothing if the cluster lacks one of a list."""
    arguments = [*(each for system in parts(Importer) for each in system.kubectl_get), _KINDS]
    return f"{{ {separator.join(f'kubectl get {each} -o json;' for each in arguments)} }} > cluster.json"


def without_messages(file: str, text: str, report: Report) -> str:
    """As when output is copied from a terminal, or saved with 2>&1. Raises `ScenarioError` for a table."""
    if not text.startswith("#"):
        text = re.sub(rf"\A\s*{_PROMPT}", lambda prompt: "\n" * prompt[0].count("\n"), text, count=1)
    top = _MESSAGE.sub("", f"\n{text[:_TOP_CHARACTERS]}").lstrip()
    if _TABLE.match(top) or _DESCRIPTION.match(top):
        what = (
            "a table from kubectl, which lacks" if _TABLE.match(top) else "from kubectl describe, which lacks some of"
        )
        remedy = f"Use kubectl get with -o json or -o yaml. This dumps all that is needed: {dump_command(' ')}"
        raise refuse_file(file, f"This is {what} the requests and placement rules. {remedy}")
    if "apiVersion" not in text:
        if top or not (failure := _MESSAGE.search(f"\n{text}")):
            return text
        message = failure[0][1:200].rstrip(".")
        raise refuse_file(file, f"The file holds only kubectl's message: {message}. Dump the cluster again.")
    if "\nError from server" in text or text.startswith("Error from server"):
        report.ignored("The cluster refused a part of the dump, so some objects may be missing.", file)
    text = _LOG.sub(lambda log: "\n" * log[0].count("\n"), text)  # kubectl cluster-info dump has them.
    if _MESSAGE.match(f"\n{text[:_TOP_CHARACTERS]}"):
        text = "\n" + text.partition("\n")[2]
    return _MESSAGE.sub("\n", text)
