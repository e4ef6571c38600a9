"""What the tests of remote stores share."""

import uuid

from conftest import COMMAND, SANITIZED, Trotter

ROWS = [f"{i}\tname {i % 7}" for i in range(3000)]
TEXT = "".join(row + "\n" for row in ROWS).encode()
COUNT = "DUMP (FOREACH (GROUP a ALL) GENERATE COUNT(a), SUM(a.n));"
COUNTED = [f"({len(ROWS)},{sum(range(len(ROWS)))})"]
FIELDS = "AS (n:long, s:chararray)"


class Remote(Trotter):
    """Runs scripts in which $R is a new folder of a store, with the sanitizers if built."""

    def __init__(self, folder, store=None):
        super().__init__(folder, SANITIZED if SANITIZED.exists() else COMMAND)
        self.store, self.home = store, uuid.uuid4().hex
        self.temporary = folder / "temporary"
        self.temporary.mkdir()
        self.env = {"TMPDIR": str(self.temporary), "XDG_CACHE_HOME": str(folder / "cache")}
        self.flags = ["-Dtrotter.remote.retry_millis=1"]
        if store:
            self.env |= store.env
            self.flags += ["-p", f"R={store.root}/{self.home}"]

    def run(self, script, *flags, env=None, **options):
        done = super().run(script, *self.flags, *flags, env=self.env | (env or {}), **options)
        assert not list(self.temporary.iterdir())
        return done

    def put(self, name, content):
        self.store.write(f"{self.home}/{name}", content)

    def get(self, name):
        return self.store.read(f"{self.home}/{name}")

    def files(self):
        assert not self.store.unfinished(self.home)
        return self.store.files(self.home)
