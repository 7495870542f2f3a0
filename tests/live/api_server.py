"""Enough of an API server, on loopback, to list and watch from. Tests change its objects and break it."""

import json
import os
import socket
import threading
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch
from urllib.parse import parse_qsl, urlsplit

from engine.live.entries import key_of_document
from engine.live.observed import ObservedCluster
from engine.live.trimming.kinds import watched_kinds
from engine.live.watcher.connection import Connection
from engine.live.watcher.opening import check_access, header_and_names
from engine.live.watcher.recorder import Recorder
from engine.live.watcher.streams import Pace
from engine.live.writer import Writer

PATIENT = Pace(watch=3000, silence=3600, patience=3600, heartbeat=0.1)
"""No time limit runs out, so a machine that stalls opens no gap."""
QUICK = replace(PATIENT, first_retry=0.02, last_retry=0.05, absent=0.2, settling=0.1)
_PLURALS = {each.kind: each.plural for each in watched_kinds()}


class ApiServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.objects, self.changes = defaultdict(dict), defaultdict(list)
        self.version = self.oldest = self.era = 1
        self.news = {plural: threading.Condition() for plural in _PLURALS.values()}
        self.token, self.forbidden, self.broken, self.groups, self.requests = "first", set(), set(), {}, []
        self.is_silent = False
        self.kubeconfig = folder / "kubeconfig"
        self.write_kubeconfig({"token": self.token})
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.drop_connections()
        self.socket.close()

    def handle_error(self, *_):
        """Clients hang up."""

    def write_kubeconfig(self, user):
        config = {
            "clusters": [{"name": "mock", "cluster": {"server": f"http://127.0.0.1:{self.server_port}"}}],
            "users": [{"name": "mock", "user": user}],
            "contexts": [{"name": "mock", "context": {"cluster": "mock", "user": "mock"}}],
        }
        self.kubeconfig.write_text(json.dumps({"apiVersion": "v1", "current-context": "mock", **config}))

    def put(self, *documents, change="MODIFIED"):
        for document in documents:
            plural, key = _PLURALS[document["kind"]], key_of_document(document)
            with self.news[plural]:
                self.version += 1
                text = json.dumps(
                    document | {"metadata": document["metadata"] | {"resourceVersion": str(self.version)}}
                )
                self.objects[plural][key] = text
                if change == "DELETED":
                    del self.objects[plural][key]
                self.changes[plural].append((self.version, key, f'{{"type":"{change}","object":{text}}}\n'))
                self.news[plural].notify_all()

    def delete(self, document):
        self.put(document, change="DELETED")

    def drop_connections(self):
        self.era += 1
        for news in self.news.values():
            with news:
                news.notify_all()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def reply(self, status, text):
        self.send_response(status)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        server.requests.append(self.path)
        query, parts = dict(parse_qsl(url.query)), url.path.split("/")[1:]
        if self.headers["Authorization"] != f"Bearer {server.token}":
            return self.reply(401, '{"message": "Unauthorized"}')
        if len(parts) == 2:
            versions = [{"groupVersion": f"{parts[1]}/{each}"} for each in server.groups.get(parts[1], ())]
            return self.reply(200 if versions else 404, json.dumps({"versions": versions}))
        plural, name = parts[-1], query.get("fieldSelector", "").partition("=")[2]
        namespace = parts[-2] if parts[-3] == "namespaces" else ""
        if plural in server.forbidden | server.broken:
            return self.reply(500 if plural in server.broken else 403, f'{{"message": "{plural} is forbidden"}}')

        def is_wanted(key):
            return namespace in ("", key.split("/")[1]) and name in ("", key.split("/")[2])

        return self.watch(plural, is_wanted, query) if "watch" in query else self.list(plural, is_wanted, query)

    def list(self, plural, is_wanted, query):
        with self.server.news[plural]:
            version, start = map(int, query.get("continue", f"{self.server.version}-0").split("-"))
            items = [text for key, text in self.server.objects[plural].items() if is_wanted(key)]
        end = start + int(query.get("limit", len(items)))
        metadata = {"resourceVersion": str(version), "continue": f"{version}-{end}" if end < len(items) else ""}
        self.reply(200, f'{{"metadata":{json.dumps(metadata)},"items":[{",".join(items[start:end])}]}}')

    def send_chunk(self, text):
        self.wfile.write(f"{len(text):x}\r\n{text}\r\n".encode())

    def watch(self, plural, is_wanted, query):
        server, since, read = self.server, int(query["resourceVersion"]), 0
        era, deadline = server.era, time.monotonic() + int(query["timeoutSeconds"])
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        if since < server.oldest:
            self.send_chunk('{"type":"ERROR","object":{"code":410,"message":"too old resource version"}}\n')
            return self.send_chunk("")
        while server.is_silent or time.monotonic() < deadline:
            with server.news[plural]:
                if era == server.era and (server.is_silent or read == len(server.changes[plural])):
                    server.news[plural].wait(0.05 if server.is_silent else deadline - time.monotonic())
                news = [] if server.is_silent else server.changes[plural][read:]
            if era != server.era:
                self.close_connection = True
                with suppress(OSError):
                    self.connection.shutdown(socket.SHUT_RDWR)
                return None
            read += len(news)
            for text in (text for version, key, text in news if version > since and is_wanted(key)):
                self.send_chunk(text)
        return self.send_chunk("")


class Watch:
    """A recorder in a thread, and a reader that follows its file."""

    def __init__(self, path, said):
        self.cluster, self.said = ObservedCluster(path), said

    def until(self, is_true, seconds=180):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self.cluster.refresh()
            if self.cluster.began_at and is_true(self.cluster):
                return self.cluster
            time.sleep(0.01)
        raise TimeoutError(self.said)

    def until_it_holds(self, key):
        return self.until(lambda cluster: cluster.objects[key] and all(gap.end for gap in cluster.gaps))


@contextmanager
def watching(kubeconfig, path, namespace="", anonymise=False, pace=QUICK):
    with patch.dict(os.environ, no_proxy="127.0.0.1"):
        connection, stop, said = Connection(None, str(kubeconfig)), threading.Event(), []
    check_access(connection, namespace)
    header, names = header_and_names(connection, path, namespace, anonymise)
    with Writer(path, header) as writer:
        thread = threading.Thread(
            target=Recorder(writer, names, said.append, pace).run, args=[connection, namespace, stop]
        )
        thread.start()
        try:
            watch = Watch(path, said)
            watch.until(lambda _: any("up to date" in each for each in said))
            yield watch
        finally:
            stop.set()
            thread.join()
