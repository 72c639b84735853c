"""Moving a row group within a Parquet file, which pyarrow cannot do.

The group's pages hold no offsets, so only its footer changes. That is a FileMetaData of
parquet.thrift, in Thrift's compact protocol.
"""

# A field is named by the numbers of the fields that lead to it. These are each row group's
# file_offset, and each of its columns' data_page_offset and dictionary_page_offset.
_OFFSETS = {(4, 5), (4, 1, 3, 9), (4, 1, 3, 11)}
_TRUE, _FALSE, _I16, _I32, _I64, _BINARY, _LIST, _STRUCT = 1, 2, 4, 5, 6, 8, 9, 12
_LONG_LIST = 15


def moved_footer(footer: bytes, distance: int) -> bytes:
    """The footer for the same pages, when they lie `distance` bytes further on."""
    parts, copied, at = [], 0, 0

    def number() -> int:
        nonlocal at
        value = shift = 0
        while (byte := footer[at]) & 0x80:
            value, shift, at = value | (byte & 0x7F) << shift, shift + 7, at + 1
        at += 1
        return value | byte << shift

    def head() -> tuple[int, int]:
        nonlocal at
        at += 1
        return divmod(footer[at - 1], 16)

    def walk(kind: int, path: tuple[int, ...]) -> None:
        nonlocal at, copied
        if path in _OFFSETS:
            parts.append(footer[copied:at])
            # A signed number is stored doubled.
            parts.append(_varint(number() + 2 * distance))
            copied = at
        elif kind in (_I16, _I32, _I64):
            number()
        elif kind == _BINARY:
            length = number()
            at += length
        elif kind == _LIST:
            length, kind = head()
            for _ in range(number() if length == _LONG_LIST else length):
                walk(kind, path)
        elif kind == _STRUCT:
            field = 0
            while (step := head()) != (0, 0):
                field = field + step[0] if step[0] else number() // 2
                if step[1] not in (_TRUE, _FALSE):  # their value is their kind
                    walk(step[1], (*path, field))
        else:
            raise AssertionError(f"field {path} of a Parquet footer has the Thrift type {kind}")

    walk(_STRUCT, ())
    return b"".join([*parts, footer[copied:]])


def _varint(value: int) -> bytes:
    digits = bytearray()
    while value > 0x7F:
        digits.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*digits, value])
