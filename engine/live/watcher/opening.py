"""What is checked before a watch begins: that pods can be read, and that the file is this cluster's."""

import hmac
import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

from ...notation.errors import quote, refuse
from ..entries import Header
from ..trimming.kinds import NAMESPACES, PODS
from ..trimming.names import Names
from ..trimming.trimmer import anonymiser
from ..writer import header_of
from .connection import ApiError, Connection
from .streams import place_of

_SECONDS = 60
_DIGITS_OF_ADDRESS = 4
"""With more, a reader could try every IPv4 address and find the one that matches."""
_NAMESPACE = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")


def check_access(connection: Connection, namespace: str) -> None:
    """Raises `ScenarioError`. A watch can do without anything but pods."""
    if namespace and not _NAMESPACE.fullmatch(namespace):
        raise refuse("--namespace", f"{quote(namespace)} is not a namespace. Use small letters, digits and dashes.")
    path, _ = place_of(PODS, "v1", namespace)
    try:
        version = connection.get(path, _SECONDS, limit=1)["metadata"]["resourceVersion"]
        with connection.watch(path, _SECONDS, resourceVersion=version, timeoutSeconds=1):
            pass
    except KeyError:
        raise refuse("", f"{connection.server} is not a Kubernetes API server. Check the kubeconfig.") from None
    except ApiError as error:
        raise refuse("", _explained(error, connection, namespace)) from None
    if namespace and _uid(connection, namespace) == "":
        raise refuse("--namespace", f"The cluster has no namespace {quote(namespace)}. Check its spelling.")


def _explained(error: ApiError, connection: Connection, namespace: str) -> str:
    detail, kubectl = error.detail.rstrip("."), f"kubectl --context {connection.context} get pods"
    if error.status == 401:
        return f"The cluster did not accept the credentials. Sign in again, and check that this works: {kubectl}"
    if error.status != 403:
        return f"The API server at {connection.server} cannot be read: {detail}. Check that this works: {kubectl}"
    where = f"namespace {namespace}" if namespace else "all namespaces"
    other = "" if namespace else ", or name a namespace that it may read with --namespace"
    return (
        f"The account may not list and watch pods in {where}, so there is nothing to record. Ask for the ClusterRole "
        f"that scalescope watch --print-role prints{other}. The API server said: {detail}."
    )


def _uid(connection: Connection, namespace: str) -> str | None:
    """Empty if there is no such namespace, and `None` if that cannot be found out."""
    path, query = place_of(NAMESPACES, "v1", namespace)
    with suppress(ApiError):
        return "".join(each["metadata"]["uid"] for each in connection.get(path, _SECONDS, **query).get("items") or ())
    return None


def header_and_names(connection: Connection, path: Path, namespace: str, anonymise: bool) -> tuple[Header, Names]:
    """Raises `ScenarioError` if the file holds anything but a recording that this watch can continue."""
    old = header_of(path)
    salt = old.salt if old else secrets.token_hex(16)

    def digest(text: bytes) -> str:
        return hmac.new(salt.encode(), text, "sha256").hexdigest() if text else ""

    secret = hmac.digest(_own_key(), salt.encode(), "sha256") if anonymise else b""
    names = anonymiser(secret) if anonymise else Names()
    new = Header(
        context=names.name(connection.context),
        namespace=names.name(namespace),
        salt=salt,
        cluster=digest((_uid(connection, "kube-system") or "").encode()),
        server=digest(secret + connection.server.encode())[:_DIGITS_OF_ADDRESS],
        anonymised=digest(secret),
    )
    if old and (difference := _difference(old, new)):
        raise refuse("", f"{path} {difference}, so this watch cannot be appended to it. Name another file.")
    return new, names


def _difference(old: Header, new: Header) -> str:
    if old.anonymised and new.anonymised and old.anonymised != new.anonymised:
        return f"was anonymised with another key than the one in {_key_file()}"
    if old.anonymised != new.anonymised:
        return f"was recorded {'with' if old.anonymised else 'without'} --anonymise"
    if old.cluster != new.cluster if old.cluster and new.cluster else old.server != new.server:
        return "is a recording of another cluster"
    if old.namespace != new.namespace:
        return f"is a recording of {f'namespace {old.namespace}' if old.namespace else 'all namespaces'}"
    return ""


def _key_file() -> Path:
    return Path.home() / ".scalescope" / "anonymise.key"


def _own_key() -> bytes:
    """It is kept out of the recording, so that nobody who is given one can try out likely names."""
    path = _key_file()
    try:
        path.parent.mkdir(exist_ok=True)
        with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b") as file:
            if not (key := file.read()):
                file.write(key := secrets.token_hex(32).encode())
    except OSError as error:
        raise refuse("--anonymise", f"Its key cannot be kept in {path}: {error.strerror}. Allow that.") from None
    return key
