"""Servers for tests, all on loopback: a real S3 and a real HDFS, which scripts/install-servers
installs, and a mock that answers as a test tells it to."""

import json
import os
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest

TESTS = Path(__file__).resolve().parent
INSTALLED = TESTS.parent / "build/servers"
ACCESS_KEY, SECRET_KEY = "TESTACCESSKEY", "test/Secret+Key"


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [each.getsockname()[1] for each in sockets]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)


@contextmanager
def running(command, folder, **options):
    with (
        open(folder / "log", "wb") as log,
        subprocess.Popen(command, cwd=folder, stderr=log, **{"stdout": log, **options}) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


def exchange(url, method="GET", body=None, headers=None):
    """One request, which is sent just as it is given."""
    parts = urlsplit(url)
    connection = HTTPConnection(parts.netloc)
    connection.request(method, url.split(parts.netloc, 1)[1], body, headers or {})
    reply = connection.getresponse()
    result = reply.status, dict(reply.getheaders()), reply.read()
    connection.close()
    return result


class S3:
    """A bucket, as Amazon's own client sees it."""

    root = "s3://bucket"

    def __init__(self, endpoint):
        import boto3  # It is slow to load, and most tests need none.
        from botocore.config import Config

        self.endpoint = endpoint
        self.env = {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
        }
        config = Config(retries={"total_max_attempts": 1}, s3={"addressing_style": "path"})
        self.client = boto3.client(
            "s3",
            "us-east-1",
            endpoint_url=endpoint,
            aws_access_key_id=ACCESS_KEY,
            aws_secret_access_key=SECRET_KEY,
            config=config,
        )

    def write(self, name, content):
        self.client.put_object(Bucket="bucket", Key=name, Body=content)

    def read(self, name):
        return self.client.get_object(Bucket="bucket", Key=name)["Body"].read()

    def files(self, folder):
        pages = self.client.get_paginator("list_objects_v2")
        keys = pages.paginate(Bucket="bucket", Prefix=folder + "/").search("Contents[].Key")
        return sorted(key[len(folder) + 1 :] for key in keys if key and not key.endswith("/"))

    def unfinished(self, folder):
        uploads = self.client.list_multipart_uploads(Bucket="bucket").get("Uploads", [])
        return [each["Key"] for each in uploads if each["Key"].startswith(folder + "/")]

    def is_ready(self):
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            if not self.client.list_buckets()["Buckets"]:
                self.client.create_bucket(Bucket="bucket")
            self.write("ready", b"yes")
            return True
        except (BotoCoreError, ClientError):
            return False


@contextmanager
def start_s3(folder):
    """SeaweedFS, which checks every signature."""
    program = INSTALLED / "seaweedfs/bin/weed"
    if not program.exists():
        pytest.skip("scripts/install-servers has not installed SeaweedFS")
    keys = [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]
    user = {"name": "test", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "users.json").write_text(json.dumps({"identities": [user]}))
    names = [
        f"{part}.port{kind}"
        for part in ["s3", "master", "volume", "filer"]
        for kind in ["", ".grpc"]
    ]
    ports = free_ports(len(names))
    flags = [f"-{name}={port}" for name, port in zip(names, ports, strict=True)]
    flags += """-ip=127.0.0.1 -ip.bind=127.0.0.1 -s3.ip.bind=127.0.0.1 -master.telemetry=false
        -master.peers=none -dir=. -volume.max=100 -volume.minFreeSpace=0
        -master.volumeSizeLimitMB=1000 -filer.localSocket=filer.sock -s3 -s3.config=users.json
        -s3.localSocket=s3.sock -s3.port.iceberg=0""".split()
    with running([program, "server", *flags], folder) as process:
        store = S3(f"http://127.0.0.1:{ports[0]}")
        wait_for(lambda: process.poll() is not None or store.is_ready())
        assert process.poll() is None, (folder / "log").read_text()
        yield store


class Hdfs:
    """A cluster, as WebHDFS shows it."""

    root = "hdfs://"

    def __init__(self, conf):
        self.env = {"HADOOP_CONF_DIR": str(conf), "HADOOP_USER_NAME": "alice"}
        values = "".join(
            (conf / f"{name}-site.xml").read_text() for name in ["core", "hdfs"]
        ).split("<value>")
        values = [value.split("<")[0] for value in values]
        self.url = next(value for value in values if value.startswith("hdfs://"))
        self.endpoint = "http://" + next(value for value in values if value.startswith("127."))

    def call(self, method, name, query, body=None):
        url = f"{self.endpoint}/webhdfs/v1/{quote(name)}?user.name=alice&op={query}"
        status, headers, reply = exchange(url, method)
        if status == 307:
            status, _, reply = exchange(headers["Location"], method, body)
        assert status < 300 or b"FileNotFoundException" in reply, reply
        return reply if status < 300 else None

    def write(self, name, content):
        self.call("PUT", name, "CREATE&overwrite=true", content)

    def read(self, name):
        return self.call("GET", name, "OPEN")

    def entries(self, folder):
        reply = self.call("GET", folder, "LISTSTATUS")
        return json.loads(reply)["FileStatuses"]["FileStatus"] if reply else []

    def files(self, folder):
        found = []
        for entry in self.entries(folder):
            name = entry["pathSuffix"]
            below = self.files(f"{folder}/{name}") if entry["type"] == "DIRECTORY" else None
            found += [name] if below is None else [f"{name}/{each}" for each in below]
        return sorted(found)

    def unfinished(self, folder):
        return [each for each in self.entries(folder) if each["pathSuffix"].startswith(".trotter")]


@contextmanager
def start_hdfs(folder, *properties, jars="hadoop"):
    """One name node and one data node. Each property is KEY=VALUE."""
    jars = INSTALLED / jars
    assert jars.exists(), "run scripts/install-servers"
    command = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx1g", "-cp", f"{jars}/*"]
    command += ["--add-opens=java.base/java.lang=ALL-UNNAMED"]  # for YARN's web pages
    command += [f"-Djava.io.tmpdir={folder}", TESTS / "cluster/Cluster.java", folder, *properties]
    with running(command, folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert b"ready\n" in process.stdout, (folder / "log").read_text()
        yield Hdfs(folder / "conf")


class Request(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle_any(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.line = f"{self.command} {self.path}"
        self.server.heard.append(self.headers)
        self.server.lines.append(self.line)
        self.server.answer(self)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = handle_any

    def log_message(self, *arguments):
        pass

    def reply(self, status, headers=None, body=b"", cut=None):
        """With `cut`, the connection is closed after that much of the body."""
        self.send_response_only(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            if name != "Transfer-Encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body[:cut])
        self.close_connection |= cut is not None

    def forward(self, endpoint):
        """What a real server answers to this request."""
        return exchange(endpoint + self.path, self.command, self.body, dict(self.headers))


class Mock(ThreadingHTTPServer):
    """Calls `answer` with each Request. `lines` and `heard` keep their first lines and headers."""

    request_queue_size = 128

    def __init__(self, answer, tls=None):
        super().__init__(("127.0.0.1", 0), Request)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.answer, self.heard, self.lines = answer, [], []
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.address}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, request, address):
        pass  # A client that has heard enough hangs up.


def forget_real_stores():
    """No test may find the credentials, clusters or proxies of whoever runs it."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "HADOOP_", "SPARK_", "YARN_")):
            del os.environ[name]
    os.environ["AWS_CONFIG_FILE"] = os.environ["AWS_SHARED_CREDENTIALS_FILE"] = os.devnull
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    os.environ["no_proxy"] = ",".join(filter(None, ["127.0.0.1,localhost", os.getenv("no_proxy")]))
