"""Parquet files made from their levels, for the forms that only older writers, or none, produce."""

import struct

REQUIRED, OPTIONAL, REPEATED = range(3)
MAP, MAP_KEY_VALUE, LIST = 1, 2, 3


def varint(n):
    return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)


def thrift(value):
    """The compact type and bytes of an int, a string, a list or a dict of fields by id."""
    if isinstance(value, int):
        return 6, varint(value << 1 ^ value >> 63)
    if isinstance(value, str):
        return 8, varint(len(value)) + value.encode()
    if isinstance(value, list):
        items = [thrift(item) for item in value]
        return 9, b"\xfc" + varint(len(items)) + b"".join(content for _, content in items)
    fields = [(key, *thrift(field)) for key, field in value.items() if field is not None]
    return 12, b"".join(bytes([kind, key << 1]) + content for key, kind, content in fields) + b"\0"


def group(name, repetition, *children, annotation=None):
    own = {3: repetition, 4: name, 5: len(children), 6: annotation}
    return [own, *(element for child in children for element in child)]


def int32(name, repetition):
    return [{1: 1, 3: repetition, 4: name}]


def levels(digits):
    """Each digit as a run of one; no digits stand for a column without such levels."""
    runs = b"".join(bytes([2, int(digit)]) for digit in digits)
    return struct.pack("<I", len(runs)) + runs if digits else b""


def page(repetitions, definitions, *values, count=None, encoding=0, pack=lambda plain: plain):
    plain = levels(repetitions) + levels(definitions) + struct.pack(f"<{len(values)}i", *values)
    count = count or len(definitions or values)
    header = {1: 0, 2: len(plain), 3: len(pack(plain)), 5: {1: count, 2: encoding, 3: 3, 4: 3}}
    return count, thrift(header)[1] + pack(plain)


def parquet(fields, row_count, *columns, codec=0):
    """One row group. Each column is a list of pages."""
    content, chunks = b"PAR1", []
    for pages in columns:
        body = b"".join(body for _, body in pages)
        count = sum(count for count, _ in pages)
        chunks.append({3: {1: 1, 4: codec, 5: count, 6: len(body), 7: len(body), 9: len(content)}})
        content += body
    schema = group("root", None, *fields)
    footer = thrift({1: 1, 2: schema, 3: row_count, 4: [{1: chunks, 3: row_count}]})[1]
    return content + footer + struct.pack("<I", len(footer)) + b"PAR1"
