"""Serve S3 behind a proxy that checks keys and injects faults, but only where there is just loopback."""

import contextlib
import http.client
import http.server
import json
import logging
import os
import random
import re
import ssl
import subprocess
import threading
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from email.utils import format_datetime, parsedate_to_datetime
from pathlib import Path
from typing import NamedTuple
from unittest import mock
from urllib.parse import parse_qs

from tests.support.isolation import has_only_loopback

KEY, SECRET = "MADEUPKEYID", "made-up-secret-0123456789"
FAULTS = ("slow down", "drop before", "drop after", "cut the body")
_PIECE = 2**17  # bytes
_EMPTY_PAGE = b"""<ListBucketResult><IsTruncated>true</IsTruncated>
<NextContinuationToken>first</NextContinuationToken></ListBucketResult>"""
FAR_REGION = "eu-west-1"  # of the bucket `faraway`


class Request(NamedTuple):
    method: str
    path: str
    headers: Mapping[str, str]


@dataclass
class Ways:
    """These say how the service behaves just now."""

    fault: Callable[[Request], str | None] = lambda request: None  # one of FAULTS, or "stall"
    refusal: Callable[[Request], tuple | None] = lambda request: None  # a status and a code
    has_expired: Callable[[str | None], bool] = lambda token: False
    after_each_piece: Callable[[], None] = lambda: None  # of an upload or a download
    clock_shift: float = 0  # seconds by which its clock differs from ours
    later: float = 0  # seconds by which every object is older than it really is
    only_gets: bool = False
    deletes_many: bool = True
    takes_quotes: bool = True
    ignores: tuple[str, ...] = ()  # headers
    has_object_lock: bool = False
    pages_begin_empty: bool = False
    emptied_folders: tuple[str, ...] = ()  # A listing still has these prefixes.

    def with_emptied_folders(self, path, listing):
        (prefix,) = parse_qs(path.partition("?")[2])["prefix"]
        own = [each for each in self.emptied_folders if re.fullmatch(f"{re.escape(prefix)}[^/]+/", each)]
        absent = [each for each in own if f"<Prefix>{each}</Prefix>".encode() not in listing]
        more = "".join(f"<CommonPrefixes><Prefix>{each}</Prefix></CommonPrefixes>" for each in absent)
        return listing.replace(b"</ListBucketResult>", f"{more}</ListBucketResult>".encode())

    def timed(self, header, value):
        shift = {"date": self.clock_shift + self.later, "last-modified": self.clock_shift}.get(header.lower())
        if shift:
            value = format_datetime(parsedate_to_datetime(value) + timedelta(seconds=shift), usegmt=True)
        return header, value


class Proxy(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def answer(self, status, headers, body, sent=None):
        self.send_response_only(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        body = body[:sent]
        for start in range(0, len(body), _PIECE):
            self.wfile.write(body[start : start + _PIECE])
            self.server.ways.after_each_piece()

    def refuse(self, status, code, *headers):
        # Some stores echo what they were sent.
        body = f"<Error><Code>{code}</Code><Message>{self.headers}</Message></Error>".encode()
        self.answer(
            status, [("Content-Length", len(body)), *headers], b"" if self.command == "HEAD" else body
        )

    def body(self):
        left, pieces = int(self.headers.get("Content-Length", 0)), []
        while left and (piece := self.rfile.read(min(left, _PIECE))):
            left -= len(piece)
            pieces.append(piece)
            self.server.ways.after_each_piece()
        return b"".join(pieces)

    def objection(self):
        """Return what a real service would answer where moto would go along."""
        ways, credential = self.server.ways, self.headers.get("Authorization", "")
        path, _, query = self.path.partition("?")
        if f"Credential={KEY}/" not in credential:
            return 403, "InvalidAccessKeyId"
        if ways.has_expired(self.headers.get("X-Amz-Security-Token")):
            return 400, "ExpiredToken"
        if path.startswith("/faraway") and f"/{FAR_REGION}/" not in credential:
            return 301, "PermanentRedirect", ("x-amz-bucket-region", FAR_REGION)
        if ways.only_gets and (self.command not in ("GET", "HEAD") or "list-type" in query):
            return 403, "AccessDenied"
        if query == "delete" and not ways.deletes_many:
            return 501, "NotImplemented"
        if '"' in self.headers.get("If-Match", "") and not ways.takes_quotes:
            return 412, "PreconditionFailed"
        if (
            ways.has_object_lock
            and self.command == "PUT"
            and not {"Content-MD5", "x-amz-copy-source"} & set(self.headers)
        ):
            return 400, "InvalidRequest"
        return None

    def is_refused_early(self):
        """Over TLS, answer before the body and hang up, as S3 may."""
        if is_refused := isinstance(self.connection, ssl.SSLSocket) and self.objection():
            self.refuse(*is_refused, ("Connection", "close"))
            self.close_connection = True
        return is_refused

    def handle_expect_100(self):
        return not self.is_refused_early() and super().handle_expect_100()

    def forward(self):
        if self.is_refused_early():
            return None
        server, ways, body = self.server, self.server.ways, self.body()
        server.requests.append(Request(self.command, self.path, self.headers))
        if objection := self.objection() or ways.refusal(server.requests[-1]):
            return self.refuse(*objection)
        if ways.pages_begin_empty and "list-type" in self.path and "continuation-token" not in self.path:
            return self.answer(200, [("Content-Length", len(_EMPTY_PAGE))], _EMPTY_PAGE)
        fault = ways.fault(server.requests[-1])
        fault = fault or (server.rng.choice(FAULTS) if server.rng.random() < server.fault_rate else None)
        server.faults[fault] += 1
        if fault == "slow down":
            return self.refuse(503, "SlowDown")
        self.close_connection = fault is not None
        if fault == "stall":
            self.rfile.read(1)  # until the client gives up
        if fault in ("drop before", "stall"):
            return None
        # One at a time, as moto's conditional writes are not atomic.
        with server.turn, contextlib.closing(http.client.HTTPConnection(*server.moto)) as connection:
            sent = {
                name: value for name, value in self.headers.items() if name not in ("Expect", *ways.ignores)
            }
            connection.request(self.command, re.sub("&?continuation-token=first", "", self.path), body, sent)
            response = connection.getresponse()
            content = response.read()
        headers = [ways.timed(*each) for each in response.getheaders() if each[0].lower() != "connection"]
        if ways.emptied_folders and "delimiter" in self.path:
            content = ways.with_emptied_folders(self.path, content)
            headers = [each for each in headers if each[0].lower() != "content-length"] + [
                ("Content-Length", len(content))
            ]
        if fault != "drop after":
            self.answer(response.status, headers, content, len(content) // 2 if fault else None)
        return None

    do_GET = do_PUT = do_POST = do_HEAD = do_DELETE = forward


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 256
    tls = None

    def finish_request(self, request, address):
        if not self.tls:
            return super().finish_request(request, address)
        with self.tls.wrap_socket(request, server_side=True) as secure:
            return super().finish_request(secure, address)

    def handle_error(self, *_):
        """Clients are killed on purpose."""


class Bucket:
    address = "s3://boards"

    def __init__(self, proxy, client):
        self.proxy, self.client = proxy, client
        client.create_bucket(Bucket="boards")
        client.create_bucket(Bucket="faraway")

    @contextlib.contextmanager
    def behaving(self, **ways):
        """Behave in these ways within the block, and yield the requests that are made meanwhile."""
        self.proxy.ways, self.proxy.requests = Ways(**ways), []
        try:
            yield self.proxy.requests
        finally:
            self.proxy.ways, self.proxy.requests = Ways(), []

    @contextlib.contextmanager
    def over_tls(self, folder):
        """Serve HTTPS within the block. Yield the endpoint, and the certificate that a client must trust."""
        certificate, key = Path(folder, "store.pem").absolute(), Path(folder, "store.key")
        new = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=store -addext subjectAltName=IP:127.0.0.1"
        subprocess.run([*new.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
        self.proxy.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.proxy.tls.load_cert_chain(certificate, key)
        try:
            yield f"https://127.0.0.1:{self.proxy.server_port}", certificate
        finally:
            self.proxy.tls = None

    def put(self, key, data, bucket="boards", **options):
        self.client.put_object(Bucket=bucket, Key=key, Body=data, **options)

    def objects(self, address):
        prefix = address.removeprefix(f"{self.address}/") + "/"
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket="boards", Prefix=prefix)
        keys = [each["Key"] for page in pages for each in page.get("Contents", ())]
        return {
            key.removeprefix(prefix): self.client.get_object(Bucket="boards", Key=key)["Body"].read()
            for key in keys
        }

    def upload(self, folder, prefix="in"):
        for path in filter(Path.is_file, Path(folder).rglob("*")):
            self.put(f"{prefix}/{path.relative_to(folder)}", path.read_bytes())
        return f"{self.address}/{prefix}"

    def download(self, address, folder):
        for name, data in self.objects(address).items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(data)
        return folder


def numbered_tokens(folder):
    """Return a profile's line for a credential process that gives token1, then token2, and so on."""
    keys = {"Version": 1, "AccessKeyId": KEY, "SecretAccessKey": SECRET, "SessionToken": "token"}
    (folder / "keys.sh").write_text(
        f"echo >> {folder}/calls; echo '{json.dumps(keys)}' | sed s/token/token$(wc -l < {folder}/calls)/"
    )
    return f"credential_process = sh {folder}/keys.sh\n"


def leading_to(port):
    """Set the AWS variables for a server of our own on this port, with made-up keys."""
    variables = {
        name: value
        for name, value in os.environ.items()
        if not name.lower().endswith(("_proxy", "_ca_bundle"))
    } | {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ALLOW_HTTP": "true",
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    return mock.patch.dict(os.environ, variables, clear=True)


@contextlib.contextmanager
def fake_s3():
    """Yield a bucket. Commands started meanwhile inherit the variables that lead to it."""
    if not has_only_loopback():
        raise RuntimeError("run this where there is only loopback")
    # These take seconds to import, which merely collecting the tests should not.
    import boto3
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    moto = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    moto.start()
    with Server(("127.0.0.1", 0), Proxy) as proxy:
        proxy.moto, proxy.turn = moto.get_host_and_port(), threading.Lock()
        proxy.rng, proxy.fault_rate, proxy.faults = random.Random(1), 0, Counter()
        proxy.ways, proxy.requests = Ways(), []
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            with leading_to(proxy.server_port):
                yield Bucket(proxy, boto3.client("s3", endpoint_url="http://{}:{}".format(*proxy.moto)))
        finally:
            proxy.shutdown()
            moto.stop()
