"""A real etcd, kube-apiserver and kube-scheduler on loopback. Without kubelet.py, a bound pod never starts."""

import json
import re
import secrets
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import islice

import pytest
import requests

VERSION = "1.34"
"""The release that Scalescope models. Scores and messages differ between releases."""
PROGRAMS = ("etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager", "openssl")
HOW_TO_GET = (
    f"conda-forge has them: micromamba create -n kubernetes -c conda-forge etcd kubernetes-server={VERSION} openssl, "
    "and then: micromamba run -n kubernetes make test-kubernetes"
)
PATIENCE = 120
"""The seconds to wait for anything, which only a broken control plane uses up."""

_PLURALS = {"PriorityClass": "priorityclasses"}
_CLUSTER_WIDE = (
    "Node",
    "Namespace",
    "PriorityClass",
    "ClusterRole",
    "ClusterRoleBinding",
    "SubjectAccessReview",
    "CustomResourceDefinition",
    "NodePool",
)
ACCOUNTS = ("watcher", "restricted", "nobody")
"""They have no rights until a test grants some, and all that they ask for is in the audit log."""


def check_programs():
    if missing := [name for name in PROGRAMS if not shutil.which(name)]:
        pytest.exit(f"These programs are not on the PATH: {', '.join(missing)}. {HOW_TO_GET}", returncode=1)
    found = subprocess.run(["kube-scheduler", "--version"], capture_output=True, text=True, check=True).stdout
    if not re.search(rf"v{re.escape(VERSION)}\.", found):
        pytest.exit(f"kube-scheduler is {found.strip()}, but {VERSION} is modelled. {HOW_TO_GET}", returncode=1)


def free_ports(count):
    """From below the ports that the system hands out, one of which a connection could take before a server binds it."""
    ports = secrets.SystemRandom().sample(range(10_000, 30_000), 100)
    return list(islice(filter(_is_free, ports), count))


def _is_free(port):
    with suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True
    return False


def collection_of(manifest):
    kind, version = manifest["kind"], manifest["apiVersion"]
    namespace = "" if kind in _CLUSTER_WIDE else f"/namespaces/{manifest['metadata'].get('namespace', 'default')}"
    return f"/{'apis' if '/' in version else 'api'}/{version}{namespace}/{_PLURALS.get(kind, f'{kind.lower()}s')}"


def path_of(manifest):
    return f"{collection_of(manifest)}/{manifest['metadata']['name']}"


class ControlPlane(ExitStack):
    """Leaving it ends its programs. Their logs stay in the folder."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.kubeconfig = self.kubeconfig_of("tester")
        self._processes = {}
        self._session = self.enter_context(requests.Session())
        self._session.trust_env = False  # No proxy.

    def start_api_server(self):
        client_port, peer_port, port = free_ports(3)
        store, self._url = f"http://127.0.0.1:{client_port}", f"https://127.0.0.1:{port}"
        token = {user: secrets.token_hex() for user in ("tester", *ACCOUNTS)}
        key, certificate, tokens = (self.folder / name for name in ("key.pem", "certificate.pem", "tokens.csv"))
        request = "req -x509 -nodes -newkey rsa:2048 -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(
            ["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
        )
        accounts = "".join(f"{token[user]},{user},{user}\n" for user in ACCOUNTS)
        tokens.write_text(f"{token['tester']},tester,tester,system:masters\n{accounts}")
        audited = {
            "omitStages": ["ResponseStarted", "ResponseComplete"],
            "rules": [{"level": "Metadata", "users": ACCOUNTS}],
        }
        (policy := self.folder / "audit.json").write_text(
            json.dumps({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", **audited})
        )
        self._session.verify = str(certificate)
        self._session.headers["Authorization"] = f"Bearer {token['tester']}"
        kubeconfig = {
            "clusters": [{"name": "test", "cluster": {"server": self._url, "certificate-authority": str(certificate)}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "tester"}}],
            "current-context": "test",
        }
        for user, secret in token.items():
            users = [{"name": "tester", "user": {"token": secret}}]
            text = json.dumps({"apiVersion": "v1", "kind": "Config", "users": users, **kubeconfig})
            self.kubeconfig_of(user).write_text(text)
        peer = f"http://127.0.0.1:{peer_port}"
        self.start(
            "etcd",
            data_dir=self.folder / "etcd",
            listen_client_urls=store,
            advertise_client_urls=store,
            listen_peer_urls=peer,
            initial_advertise_peer_urls=peer,
            initial_cluster=f"default={peer}",
            unsafe_no_fsync="true",
        )
        self._start_api_server = partial(
            self.start,
            "kube-apiserver",
            audit_policy_file=policy,
            audit_log_path=self.folder / "audit.log",
            etcd_servers=store,
            bind_address="127.0.0.1",
            advertise_address="127.0.0.1",
            secure_port=port,
            tls_cert_file=certificate,
            tls_private_key_file=key,
            token_auth_file=tokens,
            authorization_mode="RBAC",
            service_account_issuer="test",
            service_account_key_file=key,
            service_account_signing_key_file=key,
            service_cluster_ip_range="10.96.0.0/24",
            endpoint_reconciler_type="none",  # It would refuse a loopback address.
            enable_priority_and_fairness="false",
            # These rely on controllers and kubelets.
            disable_admission_plugins="ServiceAccount,TaintNodesByCondition",
        )
        self.resume_api_server()

    def kill_api_server(self):
        process = self._processes.pop("kube-apiserver")
        process.kill()
        process.wait()

    def resume_api_server(self):
        self._start_api_server()
        self.wait_until(lambda: self.call("GET", "/readyz") and self.call("GET", "/api/v1/namespaces/default"))

    def kubeconfig_of(self, user):
        return self.folder / f"kubeconfig-{user}"

    def grant(self, user, role):
        name, group = f"{user}-role", "rbac.authorization.k8s.io"
        self.create(role | {"metadata": {"name": name}})
        binding = {"roleRef": {"apiGroup": group, "kind": "ClusterRole", "name": name}, "metadata": {"name": name}}
        subjects = [{"apiGroup": group, "kind": "User", "name": user}]
        self.create({"apiVersion": f"{group}/v1", "kind": "ClusterRoleBinding", "subjects": subjects, **binding})
        # The authorizer learns of both by a watch of its own.
        asked = {"user": user, "resourceAttributes": {"verb": "watch", "resource": "pods"}}
        review = {"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "metadata": {}, "spec": asked}
        self.wait_until(lambda: self.create(review)["status"]["allowed"])

    def audited(self):
        return [json.loads(line) for line in (self.folder / "audit.log").read_text().splitlines()]

    def start_scheduler(self, configuration, **flags):
        """It knows from the start of all that was created before this."""
        own = {
            "clientConnection": {"kubeconfig": str(self.kubeconfig), "qps": 2000, "burst": 2000},
            "leaderElection": {"leaderElect": False},
        }
        path = self.folder / "scheduler.json"
        path.write_text(json.dumps(configuration | own))
        self.start("kube-scheduler", config=path, secure_port=0, **flags)

    def start(self, program, **flags):
        """The program inherits no environment, so it can find no cluster but this one. GOGC saves CPU time."""
        command = [shutil.which(program), *(f"--{flag.replace('_', '-')}={value}" for flag, value in flags.items())]
        log = self.enter_context((self.folder / f"{program}.log").open("a"))
        environment = {"HOME": str(self.folder), "KUBECONFIG": str(self.kubeconfig), "GOGC": "400"}
        process = subprocess.Popen(command, stdout=log, stderr=log, env=environment, cwd=self.folder)
        self._processes[program] = self.enter_context(process)
        self.callback(process.kill)

    def wait_until(self, is_ready):
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            self.check_running()
            with suppress(requests.RequestException):
                if is_ready():
                    return
            time.sleep(0.02)
        raise TimeoutError(f"The control plane did not get ready. Its logs are in {self.folder}.")

    def check_running(self):
        for program, process in self._processes.items():
            if process.poll() is not None:
                raise RuntimeError(f"{program} has ended:\n{(self.folder / f'{program}.log').read_text()[-2000:]}")

    def call(self, method, path, body=None, **options):
        reply = self._session.request(method, self._url + path, json=body, timeout=PATIENCE, **options)
        if not reply.ok:
            raise requests.HTTPError(f"{method} {path}: {reply.text}")
        return reply

    def create(self, manifest):
        return self.call("POST", collection_of(manifest), manifest, params={"fieldValidation": "Strict"}).json()

    def delete(self, manifest, **options):
        self.call("DELETE", path_of(manifest), {"gracePeriodSeconds": 0, **options})

    def dump(self, *collections):
        """What `kubectl get ... --all-namespaces -o json` prints."""
        items = []
        for collection in collections:
            listing = self.call("GET", f"/api/v1/{collection}").json()
            kind = {"apiVersion": "v1", "kind": listing["kind"].removesuffix("List")}
            items += [kind | item for item in listing["items"]]
        for item in items:
            item["metadata"].pop("managedFields", None)
        return {"apiVersion": "v1", "kind": "List", "items": items}

    @contextmanager
    def watching(self, collection):
        """Yields an iterator over the objects as each changes from now on."""
        path = f"/api/v1/{collection}"
        since = self.call("GET", path).json()["metadata"]["resourceVersion"]
        with self.call("GET", path, params={"watch": "true", "resourceVersion": since}, stream=True) as reply:
            yield (json.loads(line)["object"] for line in reply.iter_lines(chunk_size=None))
