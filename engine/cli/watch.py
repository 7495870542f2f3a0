"""The `watch` command."""

import signal
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from threading import Event, Thread
from typing import Annotated

import typer
import yaml

from ..live.serving import app_arguments
from ..process import collect_garbage_as_usual
from .common import refusing, warn
from .dashboard import LOOPBACK, Address, Browser, Port, ToNetwork, check_address, server_command
from .output import writing

_SECONDS_TO_STOP = 3
_STOPPING_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def watch(
    context: Annotated[
        str | None, typer.Option(metavar="NAME", help="The kubeconfig's context. Default: its current one.")
    ] = None,
    namespace: Annotated[
        str, typer.Option("--namespace", "-n", metavar="NAME", help="Watch the pods of one namespace. Default: all.")
    ] = "",
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="The recording. An earlier one of the same cluster is appended to. Default: a new file here.",
        ),
    ] = None,
    dashboard: Annotated[bool, typer.Option(help="Open the dashboard on the cluster, or only record.")] = True,
    address: Address = LOOPBACK,
    port: Port = None,
    browser: Browser = True,
    to_network: ToNetwork = False,
    anonymise: Annotated[
        bool, typer.Option("--anonymise", "--anonymize", help="Replace names, in labels and messages too.")
    ] = False,
    print_role: Annotated[
        bool, typer.Option("--print-role", help="Print the least ClusterRole that a watch needs, and connect nowhere.")
    ] = False,
) -> None:
    """Follow a real cluster and record it, until Ctrl+C. It connects as kubectl would, and only reads."""
    # Imported here, or `scalescope --help` would load the Kubernetes client.
    from ..live.limitations import one_namespace_sentence
    from ..live.trimming.kinds import cluster_role
    from ..live.watcher.connection import Connection
    from ..live.watcher.opening import check_access, header_and_names
    from ..live.watcher.recorder import Recorder
    from ..live.watcher.streams import Pace
    from ..live.writer import Writer

    if print_role:
        typer.echo(yaml.safe_dump(cluster_role(), sort_keys=False, default_flow_style=None, width=110), nl=False)
        return
    check_address(address, to_network)
    collect_garbage_as_usual()
    path, stop = output or Path(f"cluster-{datetime.now():%Y%m%d-%H%M%S}.jsonl"), Event()
    with refusing("watch"), writing(path):
        connection = Connection(context)
        check_access(connection, namespace)
        header, names = header_and_names(connection, path, namespace, anonymise)
        with Writer(path, header) as writer, ExitStack() as stack:
            for each in _STOPPING_SIGNALS:
                if signal.getsignal(each) is not signal.SIG_IGN or each.name != "SIGHUP":  # As under nohup.
                    signal.signal(each, lambda *_: stop.set())
            if dashboard:
                stack.enter_context(_running(server_command(address, port, browser, app_arguments(path, to_network))))
            warn(f"Watching {connection.context} at {connection.server}, and recording to {path}. Ctrl+C stops it.")
            if namespace:
                warn(one_namespace_sentence(namespace))
            Recorder(writer, names, _say, Pace()).run(connection, namespace, stop)
    warn(f"The recording is in {path}.")


def _say(sentence: str) -> None:
    warn(f"{datetime.now():%H:%M:%S} {sentence}")


@contextmanager
def _running(command: list[str]) -> Iterator[None]:
    """The dashboard lasts as long as the watch. It has a session of its own, so Ctrl+C reaches only the watch."""
    server, is_wanted = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True), True

    def notice_its_end() -> None:
        server.wait()
        if is_wanted:
            _say("The dashboard has stopped, but the recording goes on. To see it, use scalescope dashboard FILE.")

    Thread(target=notice_its_end, daemon=True).start()
    try:
        yield
    finally:
        is_wanted = False
        server.terminate()
        with suppress(subprocess.TimeoutExpired):
            server.wait(_SECONDS_TO_STOP)
        server.kill()
        server.wait()
