"""Loading, storing and the file commands, against a real S3 server and a real HDFS."""

import gzip
import os
import random
import signal
import subprocess

import pytest
from remote import COUNT, COUNTED, FIELDS, ROWS, TEXT, Remote
from servers import wait_for


@pytest.fixture(params=["s3", "hdfs"])
def remote(request, tmp_path):
    return Remote(tmp_path, request.getfixturevalue(request.param))


@pytest.mark.parametrize("request_bytes", [3001, 8 << 20])
def test_a_file_arrives_in_order_however_it_is_cut(remote, request_bytes):
    remote.put("in", b"\xef\xbb\xbf" + TEXT)
    flags = [f"-Dtrotter.remote.request_bytes={request_bytes}", "-piece_bytes", "700"]
    assert remote.lines("a = LOAD '$R/in'; STORE a INTO '-';", *flags, "-threads", "3") == ROWS


def test_folders_and_globs_choose_what_they_do_locally(remote):
    names = "a/1 a/2.gz a/b/3 a/_hidden a/.hidden a/_logs/4 a-z/5 ab/6 c/x/1 c/y/1 c/y/2".split()
    for name in names:
        content = gzip.compress(b"packed\n") if name.endswith(".gz") else name.encode() + b"\n"
        remote.put(name, content)
        remote.write(f"local/{name}", content)
    remote.put("a/empty", b"")
    patterns = ["a", "a/", "a*", "a/*", "{a,c}/?", "c/*/1", "c/[^x]/{1,2,9}", "{a/b,ab}", "c/../ab"]
    script = "".join(
        f"DUMP (LOAD '$R/{pattern}');" for pattern in [*patterns, "ab,$R/c/x,local/ab"]
    )
    found = remote.lines(script)
    assert found[:3] == ["(a/1)", "(packed)", "(a/b/3)"]
    assert found == remote.lines(script.replace("$R", "local"))
    assert "no input matches" in remote.error("DUMP (LOAD '$R/c/*/7');")
    assert "Did you mean empty?" in remote.error("DUMP (LOAD '$R/a/emptz');")


def test_a_long_listing_has_every_page(remote):
    for i in range(16):
        remote.write(f"many/{i:02}", f"{i}\n")
    script = "copyFromLocal many $R/many; a = LOAD '$R/many'; STORE a INTO '-';"
    assert remote.lines(script, "-Dfs.s3a.paging.maximum=7") == [str(i) for i in range(16)]
    remote.lines("rmf $R/many;", "-Dfs.s3a.paging.maximum=7")
    assert remote.files() == []


def test_odd_names_stay_names(remote):
    names = [
        "a b",
        "a+b",
        "100%",
        "%41",
        "é世",
        "x&y=z",
        "<k>'\"",
        "q?#",
        "semi;colon",
        "st*r",
        "~",
    ]
    for name in names:
        remote.put(f"d+ %/{name}", name.encode() + b"\n")
    script = "a = LOAD '$R/d+ %' USING PigStorage('\\t', '-tagFile'); STORE a INTO '-';"
    assert remote.lines(script) == [f"{name}\t{name}" for name in sorted(names)]
    remote.lines("fs -cp $R/d* $R/copy; fs -rm -r $R/d*; fs -mv $R/copy $R/e+%41&;")
    assert remote.files() == [f"e+%41&/{name}" for name in sorted(names)]


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("out", "PigStorage(',', '-schema')"),
        ("out.gz", "PigStorage('\\t', '-schema')"),
        ("out", "Csv()"),
        ("out", "Json{}()"),
        ("out", "AvroStorage()"),
        ("out", "Parquet{}()"),
    ],
)
def test_what_is_stored_is_loaded_with_its_schema(remote, name, function):
    remote.write("in", TEXT)
    storer = function.format("Storer" if "Parquet" in function else "Storage")
    script = f"""a = ORDER (LOAD 'in' {FIELDS}) BY n PARALLEL 3;
        STORE a INTO '$R/{name}' USING {storer};
        a = FOREACH (LOAD '$R/{name}' USING {function.format("Loader")}) GENERATE (long)n AS n;"""
    assert remote.lines(script + COUNT, "-Dtrotter.remote.request_bytes=5000") == COUNTED
    files = remote.files()
    assert f"{name}/_SUCCESS" in files and sum("/part-r-" in each for each in files) == 3


def test_a_storer_that_names_its_files(remote):
    remote.write("in", "x\t1\ny z\t2\nx\t3\n")
    remote.lines("a = LOAD 'in'; STORE a INTO '$R/out' USING MultiStorage('$R/out', '0');")
    contents = [remote.get(name) for name in remote.files()]
    assert contents == [b"", b"x\t1\nx\t3\n", b"y z\t2\n"]


def large_text(size):
    return random.Random(1).randbytes(size // 2).hex("\n", 50).encode() + b"\n"


def test_a_large_output_goes_in_parts(remote):
    text = remote.write("in", large_text(12 << 20)).read_bytes()
    script = "a = LOAD 'in'; STORE a INTO '$R/out'; copyToLocal $R/out back;"
    remote.lines(script, "-Dtrotter.remote.request_bytes=1000000")
    assert remote.files() == ["out/_SUCCESS", "out/part-m-00000"]
    assert remote.get("out/part-m-00000") == text
    assert (remote.folder / "back/part-m-00000").read_bytes() == text


def test_an_output_is_replaced_only_when_asked(remote):
    remote.write("in", "new\n")
    remote.put("out/part-m-00000", b"old\n")
    remote.put("out/part-m-00001", b"old\n")
    remote.put("outer", b"kept\n")
    script = "sh touch ran; a = LOAD 'in'; STORE a INTO '$R/out'"
    assert "already exists" in remote.error(script + ";")
    remote.lines(script + " USING PigStorage('\\t', '-overwrite true');")
    assert remote.files() == ["out/_SUCCESS", "out/part-m-00000", "outer"]
    assert remote.get("out/part-m-00000") == b"new\n"


def test_faults_are_found_before_any_side_effect(remote):
    remote.put("kept", b"1\n")
    remote.put("out/part", b"1\n")
    start = "rmf $R/kept; a = LOAD '$R/"
    assert "does not exist" in remote.error(start + "absent'; DUMP a;")
    assert "removed before it is read" in remote.error(start + "kept'; DUMP a;")
    assert "already exists" in remote.error(start + "out'; STORE a INTO '$R/out';")
    assert remote.files() == ["kept", "out/part"]


@pytest.mark.parametrize("ending", ["failure", "interrupt"])
def test_an_output_that_is_not_finished_leaves_nothing(remote, ending):
    remote.write("script.pig", "a = LOAD '-'; ASSERT a BY $0 != 'bad'; STORE a INTO '$R/out';")
    command = [remote.command, *remote.flags, "script.pig"]
    with subprocess.Popen(
        command, cwd=remote.folder, env=os.environ | remote.env, stdin=subprocess.PIPE
    ) as process:
        process.stdin.write(large_text(11 << 20))
        process.stdin.flush()
        if remote.store.root.startswith("s3"):
            wait_for(lambda: remote.store.unfinished(remote.home), 30)
        assert remote.store.files(remote.home) == []
        if ending == "interrupt":
            process.send_signal(signal.SIGINT)
            assert process.wait() == -signal.SIGINT
        else:
            process.communicate(b"bad\n")
            assert process.returncode == 2
    assert remote.files() == [] and not list(remote.temporary.iterdir())


def test_the_file_commands(remote):
    remote.write("tree/one", "1\n")
    remote.write("tree/sub/two", "22\n")
    (remote.folder / "tree/void").mkdir()
    lines = remote.lines("""mkdir $R/made/deep; cd $R; copyFromLocal tree t; cp t/one made;
        mv t/sub moved/sub; fs -touchz made/mark; fs -appendToFile tree/one made/one;
        fs -chmod -R go-w made; fs -test -d t/void; fs -rmdir t/void; fs -getmerge made merged;
        fs -get moved got; cat made/one moved/sub; fs -tail t/one; fs -ls -C -R m*; fs -count made;
        ls made; pwd; fs -ls made/one; a = STREAM (LOAD 't') THROUGH `cat`; STORE a INTO 'out';""")
    url = lines[-2]
    assert url.endswith(f"/{remote.home}") and url.startswith(remote.store.root)
    assert [" ".join(line.split()) for line in lines[:-2]] == [
        *["1", "1", "22", "1"],
        *"made/deep made/mark made/one moved/sub moved/sub/two".split(),
        "2 2 4 made",
        *[f"{url}/made/deep <dir>", f"{url}/made/mark<r 1> 0", f"{url}/made/one<r 1> 4"],
    ]
    assert lines[-1].startswith("-rw-") and lines[-1].split()[4] == "4"
    assert (remote.folder / "merged").read_text() == "1\n1\n"
    assert (remote.folder / "got/sub/two").read_text() == "22\n"
    assert remote.get("out/part-m-00000") == b"1\n" and "t/sub/two" not in remote.files()
    for command, words in [
        ("rm $R/absent", "does not exist"),
        ("fs -rm $R/t", "is a folder"),
        ("fs -rmdir $R/t", "not empty"),
        ("fs -cp $R/t/one $R/made", "already exists"),
        ("mv $R/t $R/t/inner", "into itself"),
        (f"rmf {remote.store.root}/", "root folder"),
    ]:
        assert words in remote.error(command + ";")


def test_code_comes_from_a_store_too(remote):
    remote.put("macro.pig", b"DEFINE same(a) RETURNS b { $b = DISTINCT $a; };")
    remote.put("udf.py", b"@outputSchema('n:int')\ndef more(n):\n    return n + 1\n")
    remote.put("show.pig", b"DUMP c;")
    remote.put("words", b"7\n")
    script = """IMPORT '$R/macro.pig'; REGISTER '$R/udf.py' USING jython AS my;
        DEFINE add `cat - w` CACHE('$R/words#w');
        a = STREAM (LOAD '$R/words') THROUGH add AS (n:int); b = same(a);
        c = FOREACH b GENERATE my.more(n); run $R/show.pig"""
    assert remote.lines(script) == ["(8)"]


def test_a_note_names_the_line(remote):
    remote.put("in", TEXT + b"oops\tx\n")
    done = remote.run(f"a = LOAD '$R/in' {FIELDS};" + COUNT, "-piece_bytes", "1000")
    assert f"/{remote.home}/in:3001" in done.stderr


def test_between_the_stores(s3, hdfs, tmp_path):
    remote = Remote(tmp_path, s3)
    remote.put("in/part", TEXT)
    there = f"hdfs:///{remote.home}"
    script = f"mv s3a://bucket/{remote.home}/in {there}; a = LOAD '{there}' {FIELDS};" + COUNT
    assert remote.lines(script, env=hdfs.env) == COUNTED
    assert remote.files() == [] and hdfs.read(f"{remote.home}/part") == TEXT


def test_the_ways_to_name_a_cluster(hdfs, tmp_path):
    remote = Remote(tmp_path, hdfs)
    remote.put("in", b"1\n")
    path, address = f"/{remote.home}/in", hdfs.endpoint.removeprefix("http://")
    assert remote.lines(f"cat hdfs:{path} {hdfs.url}{path} webhdfs://{address}{path};") == ["1"] * 3
    script = (
        f"SET dfs.namenode.http-address '0.0.0.0:{address.split(':')[1]}'; cat {hdfs.url}{path};"
    )
    assert remote.lines(script, env={"HADOOP_CONF_DIR": ""}) == ["1"]
    assert "HADOOP_CONF_DIR" in remote.error("cat $R/in;", env={"HADOOP_CONF_DIR": ""})
    assert "into itself" in remote.error(f"mv $R/in webhdfs://{address}{path};")
    other = address.replace("127.0.0.1", "localhost")
    assert "has been kept" in remote.error(f"mv $R webhdfs://{other}/{remote.home}/inner;")
    assert remote.get("in") == b"1\n"


def test_hdfs_knows_its_users(hdfs, tmp_path):
    remote = Remote(tmp_path, hdfs)
    remote.put("in", b"1\n")
    listed = remote.lines("fs -chmod 600 $R/in; fs -touch $R/in; fs -ls $R/in;")
    assert listed[0].split()[:3] == ["-rw-------", "1", "alice"]
    assert "Permission denied" in remote.error("cat $R/in;", env={"HADOOP_USER_NAME": "bob"})
    assert "does not exist" in remote.error("cat $R/in/below;")
