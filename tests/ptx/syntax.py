"""The parts of a PTX module, with every name resolved to its declaration."""

from dataclasses import dataclass, field


class UnknownError(Exception):
    """Something that the translator has no meaning for. Whoever knows the line fills it in."""

    def __init__(self, what: str, line: int = 0) -> None:
        super().__init__(what)
        self.line = line


def width(type_name: str) -> int:
    """The bits of a type such as s32."""
    return int(type_name[1:])


@dataclass(frozen=True)
class Register:
    name: str  # unique in its function, though PTX's scopes may shadow each other
    type: str


@dataclass(frozen=True)
class Variable:
    name: str
    space: str
    alignment: int
    size: int
    contents: bytes = b""


@dataclass(frozen=True)
class Literal:
    bits: int
    float_width: int = 0  # 0 for an integer


@dataclass(frozen=True)
class Name:
    """A label, a function, a special register, or `_` for a result that isn't wanted."""

    text: str


@dataclass(frozen=True)
class Negated:
    predicate: "Operand"


@dataclass(frozen=True)
class Address:
    base: "Operand"
    offset: int


@dataclass(frozen=True)
class Group:
    """A vector {a, b}, two results a|b, a call's (a, b), or the targets of an indexed branch."""

    members: tuple["Operand", ...]


Operand = Register | Variable | Literal | Name | Negated | Address | Group


@dataclass(frozen=True)
class Instruction:
    line: int
    opcode: str  # with its modifiers
    operands: tuple[Operand, ...]
    guard: Operand | None
    used_bytes: int | None  # of a load that is wider than needed: a bit for each byte that counts


@dataclass(frozen=True)
class Label:
    name: str


@dataclass
class Function:
    name: str
    is_kernel: bool
    parameters: list[Variable]  # the result comes first
    max_threads: int = 0
    registers: dict[str, Register] = field(default_factory=dict)  # those that are used
    variables: list[Variable] = field(default_factory=list)
    body: list[Instruction | Label] = field(default_factory=list)


@dataclass
class Module:
    constants: list[Variable] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)
