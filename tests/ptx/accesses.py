"""Loads, stores and atomics. Each goes through one check of runtime.h, and so counts as one."""

import re

from operands import FLOAT, Row, Use, bits_of, c_type, members, read, untyped, write
from syntax import Address, Operand, UnknownError, width

# One thread runs at a time, and the simulator lets no access order others, so these change nothing.
ORDERING = "weak|volatile|relaxed|acquire|release|acq_rel|cta|gpu|sys"
CACHING = "nc|ca|cg|cs|lu|cv|wb|wt"
SPACES = "global|shared|shared::cta|local|param|const"
QUALIFIERS = f"(?:.(?:{SPACES}|{ORDERING}|{CACHING}))*"
VALUES = f"(?:.v(?P<count>[24]))?.(?P<type>[bsu](?:8|16|32|64)|{FLOAT})"

# What an atomic leaves in memory. There is none of floats, whose sums would depend on the order.
UPDATES = {
    "add": "(u64)old + {b}",
    "min": "old < {b} ? old : {b}",
    "max": "old > {b} ? old : {b}",
    "and": "old & {b}",
    "or": "old | {b}",
    "xor": "old ^ {b}",
    "inc": "old >= {b} ? 0 : old + 1",
    "dec": "old == 0 || old > {b} ? {b} : old - 1",
    "exch": "{b}",
    "cas": "old == {b} ? {c} : old",
}


def place(use: Use, operand: Operand) -> str:
    """The generic address, which is the host's. Only shared memory has addresses of its own."""
    if not isinstance(operand, Address):
        raise UnknownError("an address without brackets")
    address = f"(u64){bits_of(operand.base)} + {operand.offset}"
    return f"ptx_from_shared({address})" if ".shared" in use.parts["qualifiers"] else address


def elements(use: Use, operand: Operand) -> tuple[tuple[Operand, ...], str, int]:
    """The registers of an access, their type, and the bytes of all."""
    registers, own = members(operand), untyped(use.parts["type"])
    if len(registers) != int(use.parts["count"] or 1):
        raise UnknownError(f"a vector of {len(registers)}")
    return registers, own, len(registers) * width(own) // 8


def load(use: Use) -> str:
    result, address = use.exactly(2)
    registers, own, size = elements(use, result)
    checked = f"ptx_readable({place(use, address)}, {size})"
    if use.used_bytes is not None:
        checked = f"ptx_partly_readable({place(use, address)}, {size}, {use.used_bytes})"
    writes = "".join(write(register, own, f"at[{i}]") for i, register in enumerate(registers))
    return f"const {c_type(own)} *at = {checked}; {writes}"


def store(use: Use) -> str:
    address, source = use.exactly(2)
    values, own, size = elements(use, source)
    stores = "".join(f"at[{i}] = {read(value, own)};" for i, value in enumerate(values))
    return f"{c_type(own)} *at = ptx_writable({place(use, address)}, {size}); {stores}"


def atomic(use: Use) -> str:
    own, answers = use.parts["type"], use.parts["kind"] == "atom"
    update = UPDATES[use.parts["update"]]
    address, *values = use.exactly(answers + 1 + len(set(re.findall("{.}", update))))[answers:]
    new = update.format(
        **{name: read(value, own) for name, value in zip("bc", values, strict=False)}
    )
    checked = f"ptx_updatable({place(use, address)}, {width(own) // 8})"
    answer = write(use.operands[0], own, "old") if answers else ""
    return f"{c_type(own)} *at = {checked}, old = *at; *at = {new}; {answer}"


def convert_address(use: Use) -> str:
    result, source = use.exactly(2)
    address = read(source, "u64")
    if use.parts["space"].startswith("shared"):
        address = f"ptx_{'to' if use.parts['to'] else 'from'}_shared({address})"
    return write(result, "u64", address)


ROWS: list[Row] = [
    (f"ldu?(?P<qualifiers>{QUALIFIERS}){VALUES}", load),
    (f"st(?P<qualifiers>{QUALIFIERS}){VALUES}", store),
    (
        f"(?P<kind>atom|red)(?P<qualifiers>{QUALIFIERS}.(?P<update>{'|'.join(UPDATES)}){QUALIFIERS})"
        ".(?P<type>[bsu](?:32|64))",
        atomic,
    ),
    (f"cvta(?P<to>.to)?.(?P<space>{SPACES}).u64", convert_address),
    ("membar.(?:cta|gl|sys)|fence(?:.sc|.acq_rel)?.(?:cta|gpu|sys)", lambda _: ""),
]
