"""Operands as C. A register is an unsigned integer, and each instruction gives it a type."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from syntax import Group, Literal, Name, Negated, Operand, Register, UnknownError, Variable, width

# Patterns of types.
INTEGER = "[su](?:16|32|64)"
BITS = "b(?:16|32|64)"
FLOAT = "f(?:32|64)"

INDICES = {
    "tid": "thread_index",
    "ntid": "block_size",
    "ctaid": "block_index",
    "nctaid": "grid_size",
}
SPECIAL_REGISTERS = {
    **{
        f"%{name}.{axis}": f"sim_{call}().{axis}"
        for name, call in INDICES.items()
        for axis in "xyz"
    },
    "WARP_SZ": "32",
    "%laneid": "ptx_lane()",
    "%lanemask_eq": "(1U << ptx_lane())",
    "%lanemask_lt": "((1U << ptx_lane()) - 1)",
    "%lanemask_le": "((2U << ptx_lane()) - 1)",
    "%lanemask_gt": "(~1U << ptx_lane())",
    "%lanemask_ge": "(~0U << ptx_lane())",
}


@dataclass(frozen=True)
class Use:
    """One instruction, as a row of the table sees it."""

    parts: dict[str, str]  # the named groups of the row's pattern; empty if they took no part
    operands: tuple[Operand, ...]
    used_bytes: int | None

    def exactly(self, count: int) -> tuple[Operand, ...]:
        if len(self.operands) != count:
            raise UnknownError(f"{len(self.operands)} operands instead of {count}")
        return self.operands


# A pattern of opcodes, in which a dot stands for itself, and what makes their C statements.
Row = tuple[str, Callable[[Use], str]]


def identifier(name: str) -> str:
    """The prefix keeps PTX's names apart from C's."""
    return "x_" + re.sub(r"\W", "_", name)


def c_type(type_name: str) -> str:
    """As arithmetic.h names it."""
    return "bool" if type_name == "pred" else type_name.replace("b", "u")


def untyped(type_name: str) -> str:
    """For moves, which change no bit of a NaN."""
    return type_name.replace("f", "b")


def members(operand: Operand) -> tuple[Operand, ...]:
    return operand.members if isinstance(operand, Group) else (operand,)


def target(operand: Operand) -> str:
    """A label or a function."""
    if not isinstance(operand, Name):
        raise UnknownError("an indirect target")
    return identifier(operand.text)


def bits_of(operand: Operand) -> str:
    match operand:
        case Register(name=name):
            return identifier(name)
        case Literal(bits=bits):
            return f"{bits % 2**64:#x}U"
        case Negated(predicate=predicate):
            return f"!{bits_of(predicate)}"
        case Variable(space="shared"):
            return "PTX_SHARED_BASE"
        case Variable(name=name):
            return f"(u64){identifier(name)}"
        case Name(text=text) if text in SPECIAL_REGISTERS:
            return SPECIAL_REGISTERS[text]
        case Name(text=text):
            raise UnknownError(f"unknown name {text}")
    raise UnknownError("a compound operand where one value belongs")


def read(operand: Operand, type_name: str) -> str:
    is_float = type_name[0] == "f"
    match operand:  # PTX would convert these, and nvcc never writes one
        case Literal(float_width=given) if (is_float or given) and given != width(type_name):
            raise UnknownError(f"a literal that is not of type {type_name}")
    if is_float:
        return f"ptx_{type_name}({bits_of(operand)})"
    return f"(({c_type(type_name)}){bits_of(operand)})"


def write(operand: Operand, type_name: str, value: str) -> str:
    """A register that is wider than the type gets the value extended, as PTX has it."""
    if operand == Name("_"):
        return f"(void)({value});"
    if not isinstance(operand, Register):
        raise UnknownError("a result that is not a register")
    cast = f"ptx_{type_name}_result" if type_name[0] == "f" else f"({c_type(type_name)})"
    return f"{identifier(operand.name)} = {cast}({value});"


def write_pair(operand: Operand, type_name: str, value: str, predicate: str) -> str:
    """To `d` or `d|p`."""
    first, *second = members(operand)
    return write(first, type_name, value) + "".join(write(p, "pred", predicate) for p in second)
