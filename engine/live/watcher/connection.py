"""Reads from the API server that a kubeconfig names. It can send no request but GET."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from threading import Lock
from time import monotonic
from typing import Any
from urllib.parse import urlencode

import msgspec
import urllib3
import yaml
from kubernetes import client, config

from ...notation.errors import quote, refuse, suggest
from ...version import VERSION

_CONNECT_SECONDS = 10
_SECONDS_BETWEEN_SIGN_INS = 2
_MOST_CONNECTIONS = 64
_BAD_KUBECONFIG = (config.ConfigException, yaml.YAMLError, OSError, ValueError, TypeError, KeyError, AttributeError)
"""The library lets these through from a file that is malformed."""


class ApiError(Exception):
    def __init__(self, status: int, detail: str) -> None:
        """`status` is 0 if the API server did not answer. `detail` may hold names, so it is never recorded."""
        super().__init__(detail)
        self.status, self.detail = status, detail

    @property
    def why(self) -> str:
        """For a recording, to follow "because"."""
        reasons = {
            0: "the connection to the API server was lost",
            401: "the API server did not accept the credentials",
            403: "the account may not list and watch them",
            410: "a watch expired",
        }
        return reasons.get(self.status, f"the API server answered with error {self.status}")


class Connection:
    def __init__(self, context: str | None, kubeconfig: str | None = None) -> None:
        """Raises `ScenarioError`. The context is chosen once, so a later `kubectl config use-context` has no effect."""
        self._kubeconfig = kubeconfig or os.environ.get("KUBECONFIG") or "~/.kube/config"
        self._lock = Lock()
        logging.getLogger("urllib3").setLevel(logging.ERROR)
        try:
            self.context = context or self._loader(None).current_context["name"]
            self._api = self._signed_in()
        except _BAD_KUBECONFIG as error:
            raise refuse("", self._why_unusable(context, error)) from None
        self.server: str = self._api.configuration.host

    def _loader(self, context: str | None) -> Any:
        merged = config.kube_config.KubeConfigMerger(self._kubeconfig)
        if merged.config is None:
            raise FileNotFoundError
        # As kubectl does, it saves a refreshed OIDC token, since the old one may no longer work.
        return config.kube_config.KubeConfigLoader(
            merged.config, context, config_base_path=None, config_persister=merged.save_changes
        )

    def _why_unusable(self, context: str | None, error: Exception) -> str:
        if isinstance(error, FileNotFoundError):
            return f"There is no kubeconfig at {self._kubeconfig}. Set KUBECONFIG to the file that kubectl uses."
        with suppress(*_BAD_KUBECONFIG):
            merged = config.kube_config.KubeConfigMerger(self._kubeconfig).config
            known = [each["name"] for each in merged["contexts"]]
            if context and context not in known:
                return f"The kubeconfig has no context {quote(context)}. {suggest(context, known)}"
            if not (context or merged.safe_get("current-context")):
                return f"The kubeconfig has no current context. Name one with --context: {', '.join(known)}."
        # A parser's message would quote the file, with its credentials.
        detail = f": {str(error).rstrip('.')}" if isinstance(error, config.ConfigException) else ""
        return f"The kubeconfig {self._kubeconfig} cannot be used{detail}. Check it with kubectl config view."

    def _signed_in(self) -> Any:
        settings = client.Configuration(retries=False, connection_pool_maxsize=_MOST_CONNECTIONS)
        self._signed_in_at = monotonic()
        self._loader(self.context).load_and_set(settings)
        return client.ApiClient(settings)

    def _sign_in_again(self) -> None:
        """The library renews only tokens that say when they expire, and no certificates or token files."""
        with self._lock, suppress(*_BAD_KUBECONFIG):
            if monotonic() - self._signed_in_at > _SECONDS_BETWEEN_SIGN_INS:
                api = self._signed_in()
                self._api = api if api.configuration.host == self.server else self._api

    @contextmanager
    def _reply(self, path: str, query: Mapping[str, object], seconds: float) -> Iterator[Any]:
        headers = {"Accept": "application/json", "User-Agent": f"scalescope/{VERSION}"}
        url = f"{self.server}{path}?{urlencode(query)}".rstrip("?")
        with self._lock, suppress(*_BAD_KUBECONFIG):  # This may run a credential plugin.
            headers |= {each["key"]: each["value"] for each in self._api.configuration.auth_settings().values()}
        try:
            reply = self._api.call_api("GET", url, headers, _request_timeout=(_CONNECT_SECONDS, seconds)).response
            try:
                if reply.status != 200:
                    raise _refusal(reply.status, reply.data)
                yield reply
            finally:
                reply.close()
                reply.release_conn()
        except (urllib3.exceptions.HTTPError, client.ApiException, OSError, msgspec.DecodeError) as error:
            if isinstance(error, client.ApiException):  # The library's word for a failure of TLS.
                self._sign_in_again()
            raise ApiError(0, " ".join(str(getattr(error, "reason", None) or error).split())) from None
        except ApiError as error:
            if error.status == 401:
                self._sign_in_again()
            raise

    def get(self, path: str, seconds: float, **query: object) -> dict[str, Any]:
        """Raises `ApiError`."""
        with self._reply(path, query, seconds) as reply:
            return msgspec.json.decode(reply.data, type=dict[str, Any])

    @contextmanager
    def watch(self, path: str, seconds: float, **query: object) -> Iterator[Iterator[dict[str, Any]]]:
        """Raises `ApiError`, also if nothing at all arrives for so many seconds."""
        with self._reply(path, {"watch": "true", **query}, seconds) as reply:
            yield _events(reply)


def _events(reply: Any) -> Iterator[dict[str, Any]]:
    rest = b""
    while chunk := reply.read1(2**16):
        *lines, rest = (rest + chunk).split(b"\n")
        for line in filter(bytes.strip, lines):
            event = msgspec.json.decode(line, type=dict[str, Any])
            if event["type"] == "ERROR":
                raise ApiError(event["object"].get("code") or 500, event["object"].get("message", ""))
            yield event


def _refusal(status: int, body: bytes) -> ApiError:
    try:
        detail = str(msgspec.json.decode(body, type=dict[str, Any]).get("message", ""))
    except msgspec.DecodeError:
        detail = f"status {status}"
    # If a credential plugin fails, the library goes on without credentials.
    return ApiError(401 if status == 403 and "system:anonymous" in detail else status, detail)
