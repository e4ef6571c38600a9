"""The standard modules that Python 2 named differently, or whose contents have changed."""

from __future__ import annotations

import sys

from .old_builtins import as_bytes, decoded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def real(name: str) -> Any:
    __import__(name)
    return sys.modules[name]


class OldModule:
    """Has its own members, and then those of today's modules, which are imported when needed."""

    def __init__(self, *sources: str, **own: Any) -> None:
        vars(self).update(own, _sources=sources)

    def __getattr__(self, name: str) -> Any:
        for source in map(real, self._sources):
            if name == "__all__":
                names = {*vars(self), *getattr(source, name, dir(source))}
                return [each for each in names if not each.startswith("_")]
            if hasattr(source, name):
                value = getattr(source, name)
                if callable(value):
                    vars(self)[name] = value
                return value
        raise AttributeError(f"module '{self._sources[0]}' has no attribute '{name}'")

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self).pop(name, None)
        setattr(real(self._sources[0]), name, value)


def on_text(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function of bytes that takes and gives text instead."""

    def call(*args: Any, **options: Any) -> Any:
        result = function(*map(as_bytes, args), **options)
        return decoded(result) if isinstance(result, bytes) else result

    return call


def with_text(module: str, names: str, **others: Any) -> OldModule:
    functions = {name: on_text(getattr(real(module), name)) for name in names.split()}
    return OldModule(module, **functions, **others)


class Hash:
    def __init__(self, name: str, data: Any = b"") -> None:
        self.state = real("hashlib").new(name, as_bytes(data))
        self.update, self.digest = on_text(self.state.update), on_text(self.state.digest)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.state, name)


def hashes(usual: str | None = None) -> OldModule:
    def maker(name: str) -> Callable[..., Hash]:
        return lambda data=b"": Hash(name, data)

    makers = {name: maker(name) for name in "md5 sha1 sha224 sha256 sha384 sha512".split()}
    return OldModule("hashlib", new=maker(usual) if usual else Hash, sha=makers["sha1"], **makers)


def strings() -> OldModule:
    module = real("string")
    methods = "count find lower lstrip replace rfind rstrip split strip upper zfill".split()
    return OldModule(
        "string",
        letters=module.ascii_letters,
        lowercase=module.ascii_lowercase,
        uppercase=module.ascii_uppercase,
        atoi=int,
        atof=float,
        join=lambda words, separator=" ": separator.join(words),
        maketrans=str.maketrans,
        **{name: getattr(str, name) for name in methods},
    )


def maths() -> OldModule:
    def giving_float(whole: Callable[[Any], int]) -> Callable[[Any], float]:
        return lambda x: float(whole(x) if x - x == 0 else x)

    module = real("math")
    return OldModule("math", floor=giving_float(module.floor), ceil=giving_float(module.ceil))


def iterators() -> OldModule:
    module = real("itertools")
    longer = {"izip_longest": module.zip_longest, "ifilterfalse": module.filterfalse}
    return OldModule("itertools", imap=map, izip=zip, ifilter=filter, **longer)


def kinds() -> OldModule:
    named = {"Int": int, "Long": int, "Float": float, "Boolean": bool, "None": type(None)}
    named |= {"String": str, "Unicode": str, "List": list, "Tuple": tuple, "Dict": dict}
    return OldModule("types", StringTypes=(str,), **{f"{k}Type": v for k, v in named.items()})


def renamed(*sources: str) -> Callable[[], OldModule]:
    return lambda: OldModule(*sources)


MODULES: dict[str, Callable[[], OldModule]] = {
    "ConfigParser": renamed("configparser"),
    "Cookie": renamed("http.cookies"),
    "HTMLParser": renamed("html.parser"),
    "Queue": renamed("queue"),
    "StringIO": renamed("io"),
    "UserDict": renamed("collections"),
    "__builtin__": renamed("builtins"),
    "base64": lambda: with_text(
        "base64",
        "b16decode b16encode b32decode b32encode b64decode b64encode standard_b64decode "
        "standard_b64encode urlsafe_b64decode urlsafe_b64encode",
        encodestring=on_text(real("base64").encodebytes),
        decodestring=on_text(real("base64").decodebytes),
    ),
    "binascii": lambda: with_text("binascii", "a2b_hex b2a_hex crc32 hexlify unhexlify"),
    "cPickle": renamed("pickle"),
    "cStringIO": renamed("io"),
    "collections": renamed("collections", "collections.abc"),
    "commands": renamed("subprocess"),
    "copy_reg": renamed("copyreg"),
    "exceptions": renamed("builtins"),
    "hashlib": hashes,
    "hmac": lambda: with_text("hmac", "new"),
    "htmlentitydefs": renamed("html.entities"),
    "httplib": renamed("http.client"),
    "itertools": iterators,
    "math": maths,
    "md5": lambda: hashes("md5"),
    "sets": lambda: OldModule("builtins", Set=set, ImmutableSet=frozenset),
    "sha": lambda: hashes("sha1"),
    "string": strings,
    "sys": lambda: OldModule("sys", maxint=sys.maxsize, setdefaultencoding=lambda name: None),
    "thread": renamed("_thread"),
    "types": kinds,
    "urllib": renamed("urllib", "urllib.parse", "urllib.request"),
    "urllib2": renamed("urllib.parse", "urllib.error", "urllib.request"),
    "urlparse": renamed("urllib.parse"),
    "zlib": lambda: with_text("zlib", "adler32 compress crc32 decompress"),
}
made: dict[str, OldModule] = {}


def find(name: str) -> OldModule:
    return made[name] if name in made else made.setdefault(name, MODULES[name]())
