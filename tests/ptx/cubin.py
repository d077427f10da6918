"""Reads from a cubin, which is an ELF file, how many registers ptxas gave each function."""

import struct
from collections.abc import Iterator

SECTION_HEADER = struct.Struct("<I20xQQ24x")  # the name, the offset and the size
SYMBOL_BYTES = 24
# An attribute is a format, a kind and two bytes: its value, or in this format the value's size.
SIZED_FORMAT = 4
REGISTER_COUNT = 0x2F  # the value is a symbol's number and the count


def string_at(table: bytes, offset: int) -> str:
    return table[offset : table.index(0, offset)].decode()


def read_sections(image: bytes) -> dict[str, bytes]:
    start, count, names_at = struct.unpack_from("<40xQ12xHH", image)
    headers = SECTION_HEADER.iter_unpack(image[start : start + count * SECTION_HEADER.size])
    sections = [(name, image[offset : offset + size]) for name, offset, size in headers]
    return {string_at(sections[names_at][1], name): contents for name, contents in sections}


def sized_attributes(section: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(section):
        form, kind, size = struct.unpack_from("<BBH", section, at)
        at += 4
        if form == SIZED_FORMAT:
            yield kind, section[at : at + size]
            at += size


def register_counts(image: bytes) -> dict[str, int]:
    sections = read_sections(image)
    counts = {}
    for kind, value in sized_attributes(sections.get(".nv.info", b"")):
        if kind == REGISTER_COUNT:
            symbol, count = struct.unpack("<II", value)
            (name,) = struct.unpack_from("<I", sections[".symtab"], symbol * SYMBOL_BYTES)
            counts[string_at(sections[".strtab"], name)] = count
    return counts
