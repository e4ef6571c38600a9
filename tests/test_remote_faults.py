"""Remote stores that misbehave, credentials, and the web. A mock stands in front of the real
servers, or serves files itself."""

import gzip
import re
import ssl
import subprocess
import threading
from collections import Counter
from itertools import count
from urllib.parse import unquote

import pytest
from remote import COUNT, COUNTED, FIELDS, ROWS, TEXT, Remote
from servers import ACCESS_KEY, SECRET_KEY, exchange, free_ports

SMALL = "-Dtrotter.remote.request_bytes=10000"
NO_KEYS = {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}


def serve(request, content=TEXT, tag='"1"', cut=None):
    first, last = map(int, re.findall(r"\d+", request.headers["Range"]))
    part = content[first : last + 1]
    span = f"bytes {first}-{first + len(part) - 1}/{len(content)}"
    request.reply(206 if part else 416, {"Content-Range": span, "ETag": tag}, part, cut)


def s3_error(request, status, code, message="", **headers):
    body = f"<Error><Code>{code}</Code><Message>{message}</Message></Error>"
    request.reply(status, headers, body.encode())


@pytest.fixture
def web(tmp_path):
    return Remote(tmp_path)


@pytest.fixture
def bucket(s3, tmp_path):
    return Remote(tmp_path, s3)


@pytest.fixture
def between(bucket, mock):
    """Puts a mock between the command and S3. It forwards what `meddle` leaves unanswered."""

    def start(meddle):
        def answer(request):
            if not meddle(request):
                request.reply(*request.forward(bucket.store.endpoint))

        server = mock(answer)
        bucket.env["AWS_ENDPOINT_URL"] = server.url
        return server

    return start


# ---- The web ----


def test_each_byte_is_asked_for_once_and_several_ranges_at_a_time(web, mock):
    together = threading.Barrier(len(TEXT) // 10000 + 1, timeout=60)

    def answer(request):
        if request.headers["Range"] != "bytes=0-0":
            together.wait()
        serve(request)

    server = mock(answer)
    script = f"a = LOAD '{server.url}/in' {FIELDS};" + COUNT
    assert web.lines(script, SMALL, "-piece_bytes", "500") == COUNTED
    ranges = Counter(headers["Range"] for headers in server.heard)
    del ranges["bytes=0-0"]
    assert list(ranges.values()) == [1] * together.parties


def test_a_server_without_ranges(web, mock):
    packed, tries = gzip.compress(b"n,s\n" + TEXT.replace(b"\t", b",")), count()
    server = mock(
        lambda r: r.reply(200, {}, packed, None if r.headers["Range"] or next(tries) else 99)
    )
    assert (
        web.lines(f"a = LOAD '{server.url}/in.gz?a=1,2' USING Csv() {FIELDS};" + COUNT) == COUNTED
    )
    assert set(server.lines) == {"GET /in.gz?a=1,2"}


def test_addresses_that_differ_in_their_query(web, mock):
    server = mock(lambda r: serve(r, b"" if "empty" in r.path else r.path.encode() + b"\n"))
    paths = ["/a?id=1", "/a", "/empty", "/a?id=2", "/b//c%2Fd*"]
    script = f"a = LOAD '{','.join(server.url + path for path in paths)}'; STORE a INTO '-';"
    assert web.lines(script) == [path for path in paths if path != "/empty"]
    assert "can only be read" in web.error(f"rmf {server.url}/a;")


def test_failures_and_cut_bodies_are_retried_from_where_they_stopped(web, mock):
    tries = Counter()

    def answer(request):
        tries[end := request.headers["Range"].split("-")[1]] += 1
        if tries[end] in (1, 3):
            request.reply(503 if tries[end] == 1 else 429)
        else:
            serve(request, cut=77 if tries[end] == 2 else None)

    server = mock(answer)
    assert web.lines(f"a = LOAD '{server.url}/in'; STORE a INTO '-';", SMALL) == ROWS
    assert "bytes=10077-19999" in [headers["Range"] for headers in server.heard]


def test_retries_end(web, mock):
    server = mock(lambda request: request.reply(500))
    message = web.error(f"cat {server.url}/in;", "-Dtrotter.remote.retries=4")
    assert "answered 500 (tried 5 times)" in message and len(server.lines) == 5
    assert "onnect" in web.error(f"cat http://127.0.0.1:{free_ports(1)[0]}/in;")


def test_a_stall_ends(web, mock):
    over = threading.Event()
    server = mock(lambda r: serve(r) if r.headers["Range"] == "bytes=0-0" else over.wait())
    flags = ["-Dtrotter.remote.timeout_seconds=1", "-Dtrotter.remote.retries=0"]
    assert "silent for 1 s" in web.error(f"cat {server.url}/in;", *flags)
    over.set()


@pytest.mark.parametrize(
    ("later", "words"),
    [
        (lambda r: serve(r, tag='"2"'), "changed while"),
        (lambda r: serve(r, TEXT + b"1\n"), "changed while"),
        (lambda r: r.reply(404), "changed while"),
        (lambda r: r.reply(200, {"ETag": '"1"'}, TEXT), "did not send the range"),
    ],
)
def test_bytes_of_another_version_or_place_are_refused(web, mock, later, words):
    server = mock(lambda r: serve(r) if r.headers["Range"].startswith("bytes=0-") else later(r))
    assert words in web.error(f"a = LOAD '{server.url}/in'; STORE a INTO 'out';", SMALL)
    assert not (web.folder / "out").exists()


def test_a_password_goes_to_its_own_server_only(web, mock):
    other = mock(serve)
    elsewhere = f"http://localhost:{other.server_port}/in"
    first = mock(lambda request: request.reply(302, {"Location": elsewhere}))
    assert web.lines(f"a = LOAD 'http://me:hush@{first.address}/in' {FIELDS};" + COUNT) == COUNTED
    assert all(headers["Authorization"] for headers in first.heard)
    assert not any(headers["Authorization"] or headers["Referer"] for headers in other.heard)


def test_a_redirect_leads_to_no_local_file(web, mock):
    local = web.write("private", "1\n")
    server = mock(lambda request: request.reply(302, {"Location": f"file://{local}"}))
    assert "cannot read" in web.error(f"cat {server.url}/in;")


def test_tls_is_verified_and_never_left(web, mock):
    command = """openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key
        -out certificate -subj /CN=test -addext subjectAltName=IP:127.0.0.1"""
    subprocess.run(command.split(), cwd=web.folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(web.folder / "certificate", web.folder / "key")
    plain = mock(serve)
    server = mock(
        lambda r: serve(r) if r.path == "/in" else r.reply(302, {"Location": plain.url}), tls
    )
    trust = {"SSL_CERT_FILE": "certificate"}
    assert "certificate" in web.error(f"cat {server.url}/in;")
    assert "certificate" in web.error(f"cat https://localhost:{server.server_port}/in;", env=trust)
    assert web.lines(f"cat {server.url}/in;", env=trust) == ROWS
    assert "cannot read" in web.error(f"cat {server.url}/away;", env=trust) and not plain.lines


def test_check_asks_no_server(web, mock):
    server = mock(serve)
    script = f"""a = LOAD 's3://bucket/in' USING AvroStorage(); b = LOAD '{server.url}/in' AS (x);
        STORE a INTO 'webhdfs://{server.address}/out'; DUMP b; IMPORT 's3://bucket/macros.pig';"""
    web.lines(script, "-check", env={"AWS_ENDPOINT_URL": server.url})
    assert not server.lines


def test_an_unknown_scheme(web):
    assert "other:// is not supported" in web.error("DUMP (LOAD 'other://place/in');")


# ---- Credentials ----


def test_the_places_of_credentials(bucket):
    bucket.put("in", b"1\n")
    keys = f"aws_access_key_id = {ACCESS_KEY}\naws_secret_access_key={SECRET_KEY}\n"
    bucket.write("keys", f"; note\n[default]\naws_access_key_id=x\n\n[work]\n{keys}")
    bucket.write(
        "config", f"[profile work]\nendpoint_url = {bucket.store.endpoint}\ns3 =\n  a = b\n"
    )
    files = {"AWS_SHARED_CREDENTIALS_FILE": "keys", "AWS_CONFIG_FILE": "config", **NO_KEYS}
    bucket.write(
        "conf/core-site.xml",
        f"""<?xml version="1.0"?><?xml-stylesheet href="x.xsl"?><!-- c --><configuration>
        <property><name>fs.s3a.access.key</name><value>{ACCESS_KEY}</value></property>
        <property><value>${{env.KEY}}</value><name>fs.s3a.secret.key</name></property>
        </configuration>""",
    )
    wrong = {"AWS_SECRET_ACCESS_KEY": "wrong"}
    both = f"SET fs.{{}} {ACCESS_KEY}; SET fs.{{}} '{SECRET_KEY}';"
    for start, env in [
        ("", {**files, "AWS_PROFILE": "work"}),
        ("", {**wrong, "HADOOP_CONF_DIR": "conf", "KEY": SECRET_KEY}),
        (both.format("s3a.access.key", "s3a.bucket.bucket.secret.key"), wrong),
        (both.format("s3n.awsAccessKeyId", "s3n.awsSecretAccessKey"), wrong),
        (f"ls s3n://{ACCESS_KEY}:{SECRET_KEY}@bucket/{bucket.home}/in;", wrong),
    ]:
        assert bucket.lines(start + "cat $R/in;", env=env)[-1] == "1"
    assert "SignatureDoesNotMatch" in bucket.error("cat $R/in;", env=wrong)
    assert "No credentials were found" in bucket.error("cat $R/in;", env=NO_KEYS)
    assert "secret key" in bucket.error("cat $R/in;", env=files)
    assert "no AWS profile" in bucket.error("cat $R/in;", env={**files, "AWS_PROFILE": "play"})
    bucket.write("config", "[profile work]\nrole_arn = x\n")
    assert "role_arn" in bucket.error("cat $R/in;", env={**files, "AWS_PROFILE": "work"})


def test_credentials_are_never_shown(web, mock):
    def answer(request):
        if "/public/" in request.path:
            return serve(request)
        return s3_error(request, 400, "Bad", f"{request.headers['x-amz-security-token']}\x1b")

    server = mock(answer)
    web.env |= {"AWS_ENDPOINT_URL": server.url, "AWS_SESSION_TOKEN": "hush"}
    web.env |= {"AWS_ACCESS_KEY_ID": "hushid", "AWS_SECRET_ACCESS_KEY": "hushkey"}
    public = f"http://me:hush@{server.address}/public/in?signature=hush"
    for script in [
        "cat s3://bucket/in;",
        "DUMP (LOAD 's3n://hush:hush/hush@bucket/in');",
        "run s3n://hush:hush@bucket/script.pig",
        f"DUMP (LOAD '{public.replace('public', 'private')}');",
        f"a = LOAD '{public}' AS (n:int, s:int); EXPLAIN a; ILLUSTRATE a; DUMP a; history;",
        f"a = LOAD '{public}' USING PigStorage(',', '-tagPath'); DUMP (LIMIT a 1);",
        f"a = LOAD 'x' '{public}';",
        f"a = LOAD 'x'; b = STREAM a THROUGH `cat {public}`; EXPLAIN b;",
        "SET fs.s3a.secret.key 'hush'; SET fs.s3a.secret.key; SET; oops;",
        "SET fs.s3a.secret.key 'hush'; SET fs.s3a.secret.key; SET;",
    ]:
        done = web.run(script)
        assert done.stdout + done.stderr and "hush" not in done.stdout + done.stderr
    assert "line end" in web.error("cat s3://bucket/in;", env={"AWS_SESSION_TOKEN": "a\r\nb: c"})


# ---- S3 ----


def test_s3_follows_no_redirect_but_learns_the_region(bucket, between, mock):
    bucket.put("in", b"1\n")
    other = mock(serve)
    headers = {"Location": other.url, "x-amz-bucket-region": "eu-west-1"}

    def meddle(request):
        if "/eu-west-1/" in request.headers["Authorization"] and "moved" not in request.path:
            return False
        s3_error(request, 307, "TemporaryRedirect", **headers)
        return True

    between(meddle)
    assert bucket.lines("cat $R/in;") == ["1"]
    assert "307" in bucket.error("cat $R/moved;") and not other.lines


def test_the_bucket_in_the_host_and_encryption(web, mock):
    empty = b"<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>"
    server = mock(lambda r: r.reply(404 if r.command == "HEAD" else 200, {}, empty))
    script = f"""SET fs.s3a.endpoint localhost:{server.server_port};
        SET fs.s3a.connection.ssl.enabled false; SET fs.s3a.path.style.access false;
        SET fs.s3a.encryption.algorithm AES256; fs -touchz s3a://bucket/mark;"""
    web.lines(script, env={"no_proxy": "*"})
    assert server.lines[-1] == "PUT /mark"
    assert server.heard[-1]["Host"] == f"bucket.localhost:{server.server_port}"
    assert server.heard[-1]["x-amz-server-side-encryption"] == "AES256"


def test_an_object_that_is_replaced_during_a_read(bucket, between):
    bucket.put("in", TEXT)
    between(lambda r: r.headers["Range"] == "bytes=20000-29999" and bucket.put("in", TEXT[::-1]))
    assert "changed while" in bucket.error("DUMP (LOAD '$R/in');", SMALL)


def test_every_kind_of_request_survives_a_lost_answer(bucket, between):
    text = bucket.write("in", TEXT * 10).read_bytes()
    bucket.put("out/old/1", b"")
    bucket.put("out/old/2", b"")
    tries = Counter()

    def meddle(request):
        tries[request.line] += 1
        if tries[request.line] > 2:
            return False
        if tries[request.line] == 2 and not request.path.endswith("uploads="):
            request.forward(bucket.store.endpoint)
        s3_error(request, 200 if request.command == "POST" else 503, "InternalError")
        return True

    between(meddle)
    bucket.lines("a = LOAD 'in'; STORE a INTO '$R/out' USING PigStorage('\\t', '-overwrite true');")
    assert bucket.files() == ["out/_SUCCESS", "out/part-m-00000"]
    assert bucket.get("out/part-m-00000") == text


@pytest.mark.parametrize("refused", ["partNumber=1", "POST .*00001.uploadId", "PUT .*_SUCCESS"])
def test_an_output_that_is_refused_half_way_is_taken_back(bucket, between, refused):
    bucket.write("in", TEXT * 25)
    between(lambda r: re.search(refused, r.line) and not s3_error(r, 403, "AccessDenied"))
    message = bucket.error("a = ORDER (LOAD 'in') BY $0 PARALLEL 3; STORE a INTO '$R/out';")
    assert "AccessDenied" in message and bucket.files() == []


def test_nothing_shows_until_all_is_sent_and_the_mark_is_last(bucket, between):
    bucket.write("in", TEXT * 25)
    server = between(lambda request: False)
    bucket.lines("a = ORDER (LOAD 'in') BY $0 PARALLEL 3; STORE a INTO '$R/out';")
    kinds = [re.search("partNumber|[?]uploadId|_SUCCESS|$", line)[0] for line in server.lines]
    assert [kind for kind in kinds if kind] == ["partNumber"] * 3 + ["?uploadId"] * 3 + ["_SUCCESS"]


def test_the_store_copies_large_objects_itself(bucket, between):
    contents = {"large one": TEXT * 170, "medium": TEXT * 10}
    for name, content in contents.items():
        bucket.put(f"in/{name}", content)
    server = between(lambda request: False)
    bucket.lines("mv $R/in $R/out;", SMALL)
    assert {name: bucket.get(name) for name in bucket.files()} == {
        f"out/{name}": content for name, content in contents.items()
    }
    assert sum(bool(headers["x-amz-copy-source"]) for headers in server.heard) == 3
    assert not any(headers["Range"] for headers in server.heard)


def test_an_output_that_another_run_made_meanwhile_is_kept(bucket, between):
    bucket.write("in", TEXT * 10)
    between(lambda request: "partNumber" in request.path and bucket.put("out/theirs", b""))
    assert "already exists" in bucket.error("a = LOAD 'in'; STORE a INTO '$R/out';")
    assert bucket.files() == ["out/theirs"]


def test_a_user_who_may_list_only_some_prefixes(bucket, between):
    bucket.put("in", b"1\n")
    bucket.put("secret", b"1\n")
    between(lambda r: r.command == "HEAD" and not r.path.endswith("/in") and not r.reply(403))
    bucket.lines("a = LOAD '$R/in'; STORE a INTO '$R/out'; mv $R/out $R/moved;")
    assert bucket.files() == ["in", "moved/_SUCCESS", "moved/part-m-00000", "secret"]
    assert "403" in bucket.error("cat $R/secret;")


def test_a_folder_that_is_marked_by_an_empty_object(web, mock):
    sizes = {"in": 0, "in/part": 2, "in_$folder$": 0}

    def answer(request):
        key = request.path.removeprefix("/bucket/")
        if request.command == "HEAD":
            return request.reply(
                200 if key in sizes else 404, {"ETag": "1"}, bytes(sizes.get(key, 0))
            )
        if key in sizes:
            return serve(request, b"1\n")
        prefix = unquote(key.split("prefix=")[1])
        page = "".join(
            "<CommonPrefixes><Prefix>in/</Prefix></CommonPrefixes>"
            if "delimiter" in key and "/" in name
            else f"<Contents><Key>{name}</Key><Size>{size}</Size><ETag>1</ETag></Contents>"
            for name, size in sizes.items()
            if name.startswith(prefix)
        )
        body = f"<ListBucketResult><IsTruncated>false</IsTruncated>{page}</ListBucketResult>"
        return request.reply(200, {}, body.encode())

    script = "DUMP (LOAD 's3://bucket/in'); DUMP (LOAD 's3://bucket/i*');"
    assert web.lines(script, env={"AWS_ENDPOINT_URL": mock(answer).url}) == ["(1)", "(1)"]


def test_a_schema_file_that_cannot_be_asked_for(bucket, between):
    bucket.put("in/part", b"1\n")
    between(lambda r: ".pig_schema" in r.path and not s3_error(r, 500, "InternalError"))
    assert ".pig_schema" in bucket.error("DUMP (LOAD '$R/in');")
    between(lambda r: r.path.split("/")[-1] != "part" and not s3_error(r, 403, "AccessDenied"))
    assert bucket.lines("DUMP (LOAD '$R/in/part');") == ["(1)"]


@pytest.mark.parametrize(
    "page",
    [
        "<html>",
        "<IsTruncated>true</IsTruncated>",
        "<IsTruncated>true</IsTruncated><NextContinuationToken>same</NextContinuationToken>",
        "<IsTruncated>false</IsTruncated><Contents><Key>elsewhere</Key></Contents>",
        "<IsTruncated>false</IsTruncated><CommonPrefixes><Prefix>in/../</Prefix></CommonPrefixes>",
    ],
)
def test_a_bad_listing_is_an_error(web, mock, page):
    body = f"<ListBucketResult>{page}</ListBucketResult>".encode()
    server = mock(lambda r: r.reply(404 if r.command == "HEAD" else 200, {}, body))
    message = web.error("copyToLocal s3://bucket/in here;", env={"AWS_ENDPOINT_URL": server.url})
    assert re.search("not what the protocol says|no copy can have", message)
    assert not (web.folder / "here").exists()


# ---- HDFS ----


def test_the_active_name_node_is_found(hdfs, tmp_path, mock):
    remote = Remote(tmp_path, hdfs)
    remote.put("in", b"1\n")
    body = b'{"RemoteException": {"exception": "StandbyException", "message": "standby"}}'
    standby = mock(lambda request: request.reply(403, {}, body))
    nodes = [f"127.0.0.1:{free_ports(1)[0]}", standby.address, hdfs.endpoint.split("//")[1]]
    flags = [f"-Ddfs.namenode.http-address.main.{i}={node}" for i, node in enumerate(nodes)]
    script = f"cat hdfs://main/{remote.home}/in;"
    assert remote.lines(script, "-Ddfs.ha.namenodes.main=0, 1,2", *flags) == ["1"]
    assert len(standby.lines) == 1


def test_hdfs_notices_a_change_and_survives_a_lost_rename(hdfs, tmp_path, mock):
    remote = Remote(tmp_path, hdfs)
    remote.put("in", TEXT)
    renames = count()

    def answer(request):
        if "changing" in request.path and "op=OPEN" in request.path:
            remote.put("changing", b"2\n")
        reply = exchange(hdfs.endpoint + request.path, request.command)
        request.reply(*((502,) if "op=RENAME" in request.path and not next(renames) else reply))

    there = f"webhdfs://{mock(answer).address}/{remote.home}"
    remote.lines(f"a = LOAD '{there}/in'; STORE a INTO '{there}/out';")
    assert remote.get("out/part-m-00000") == TEXT
    remote.put("changing", b"1\n")
    assert "changed while" in remote.error(f"cat {there}/changing;")
