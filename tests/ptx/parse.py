"""Parses a PTX module by recursive descent. It refuses any directive that it doesn't know."""

import math
import re
from collections import ChainMap

from syntax import (
    Address,
    Function,
    Group,
    Instruction,
    Label,
    Module,
    Name,
    Negated,
    Operand,
    Register,
    UnknownError,
    Variable,
    width,
)
from tokens import Tokens

TYPES = [f".{kind}{bits}" for kind in "bsu" for bits in (8, 16, 32, 64)] + [".f32", ".f64"]
OUTER_SCOPES = 3  # of the module, a function's parameters and its body


class Parser:
    def __init__(self, text: str) -> None:
        self.tokens = Tokens(text)
        self.scope: ChainMap[str, Register | Variable | Group] = ChainMap()
        self.inner_names = 0
        self.function = Function("", False, [])
        self.used_bytes: int | None = None  # from a pragma, for the next instruction

    def module(self) -> Module:
        tokens, module = self.tokens, Module()
        tokens.expect(".version")
        tokens.take("number")
        tokens.expect(".target")
        tokens.take("name")
        tokens.expect(".address_size")
        tokens.expect("64")
        while tokens.next.kind != "end":
            if tokens.accept(".extern"):
                self.variable(tokens.expect(".shared"))  # the dynamic shared memory
                tokens.expect(";")
                continue
            tokens.accept(".visible", ".weak")
            directive = tokens.expect(".entry", ".func", ".const", ".global")
            if directive in (".const", ".global"):
                module.constants.append(self.variable(directive))
                tokens.expect(";")
            elif function := self.definition(is_kernel=directive == ".entry"):
                module.functions.append(function)
        return module

    def open_scope(self) -> None:
        self.scope = self.scope.new_child()

    def close_scope(self) -> None:
        self.scope = self.scope.parents

    def unique(self, name: str) -> str:
        if len(self.scope.maps) <= OUTER_SCOPES:
            return name
        self.inner_names += 1
        return f"{name}_{self.inner_names}"

    def variable(self, space: str) -> Variable:
        tokens = self.tokens
        alignment = tokens.integer() if tokens.accept(".align") else 0
        size = width(tokens.expect(*TYPES)[1:]) // 8
        name = tokens.take("name")
        count = sum(tokens.listed(tokens.integer, "]")) if tokens.accept("[") else 1
        values = []
        if tokens.accept("="):
            many = tokens.accept("{")
            values = tokens.listed(tokens.integer, "}") if many else [tokens.integer()]
        contents = b"".join((value % 256**size).to_bytes(size, "little") for value in values)
        variable = Variable(self.unique(name), space[1:], alignment or size, count * size, contents)
        self.scope[name] = variable
        return variable

    def parameters(self) -> list[Variable]:
        tokens = self.tokens
        if not tokens.accept("("):
            return []
        return tokens.listed(lambda: self.variable(tokens.expect(".param")), ")")

    def definition(self, is_kernel: bool) -> Function | None:
        """None if the function is only declared."""
        tokens = self.tokens
        self.open_scope()
        result = self.parameters()
        line = tokens.next.line
        function = Function(tokens.take("name"), is_kernel, result + self.parameters())
        while bound := tokens.accept(".maxntid", ".minnctapersm"):
            sizes = [tokens.integer()]
            while tokens.accept(","):
                sizes.append(tokens.integer())
            if bound == ".maxntid":
                function.max_threads = math.prod(sizes)
        if is_kernel and (len(function.parameters) != 1 or not function.max_threads):
            raise UnknownError(f"{function.name} was not defined with KERNEL", line)
        self.function = function
        defined = tokens.expect("{", ";") == "{"
        if defined:
            self.block()
        self.close_scope()
        return function if defined else None

    def block(self) -> None:
        self.open_scope()
        while not self.tokens.accept("}"):
            self.statement()
        self.close_scope()

    def statement(self) -> None:
        tokens = self.tokens
        if tokens.accept("{"):
            self.block()
        elif tokens.accept(".reg"):
            type_name = tokens.expect(".pred", *TYPES)[1:]
            tokens.listed(lambda: self.declare_registers(type_name), ";")
        elif space := tokens.accept(".local", ".param"):
            self.function.variables.append(self.variable(space))
            tokens.expect(";")
        elif tokens.accept(".pragma"):
            tokens.listed(self.pragma, ";")
        else:
            self.instruction_or_label()

    def declare_registers(self, type_name: str) -> None:
        tokens = self.tokens
        names = [tokens.take("name")]
        if tokens.accept("<"):
            names = [f"{names[0]}{number}" for number in range(tokens.integer())]
            tokens.expect(">")
        for name in names:
            self.scope[name] = Register(self.unique(name), type_name)

    def pragma(self) -> None:
        line, text = self.tokens.next.line, self.tokens.take("string")
        if mask := re.fullmatch(r'"used_bytes_mask (\d+|0x[\dA-Fa-f]+)"', text):
            self.used_bytes = int(mask[1], 0)
        elif text != '"nounroll"':
            raise UnknownError(f"unknown pragma {text}", line)

    def instruction_or_label(self) -> None:
        tokens = self.tokens
        line = tokens.next.line
        guard = self.operand() if tokens.accept("@") else None
        word = tokens.take("name")
        if not tokens.accept(":"):
            operands = tuple(tokens.listed(self.operand, ";"))
            self.function.body.append(Instruction(line, word, operands, guard, self.used_bytes))
            self.used_bytes = None
        elif tokens.accept(".branchtargets"):
            self.scope[word] = Group(tuple(tokens.listed(self.operand, ";")))
        else:
            self.function.body.append(Label(word))

    def operand(self) -> Operand:
        tokens = self.tokens
        if tokens.accept("!"):
            return Negated(self.named())
        if opening := tokens.accept("{", "("):
            return Group(tuple(tokens.listed(self.operand, "}" if opening == "{" else ")")))
        if tokens.accept("["):
            address = Address(self.operand(), tokens.integer() if tokens.accept("+") else 0)
            tokens.expect("]")
            return address
        if tokens.next.kind != "name":
            return tokens.literal()
        first = self.named()
        return Group((first, self.named())) if tokens.accept("|") else first

    def named(self) -> Operand:
        name = self.tokens.take("name")
        found = self.scope.get(name, Name(name))
        if isinstance(found, Register):
            self.function.registers[found.name] = found
        return found


def parse(text: str) -> Module:
    return Parser(text).module()
