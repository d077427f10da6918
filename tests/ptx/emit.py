"""Writes a parsed module as C, with one statement for each instruction."""

import functools
import re
from collections.abc import Callable, Iterator

import accesses
import arithmetic
import control
from operands import Use, c_type, identifier, read, untyped
from syntax import Function, Instruction, Label, Module, UnknownError, Variable

TABLE = [
    (re.compile(pattern.replace(".", r"\.")), translate)
    for pattern, translate in arithmetic.ROWS + accesses.ROWS + control.ROWS
]


@functools.cache
def look_up(opcode: str) -> tuple[Callable[[Use], str], dict[str, str]]:
    for pattern, translate in TABLE:
        if found := pattern.fullmatch(opcode):
            return translate, found.groupdict("")
    raise UnknownError("unknown instruction or modifier")


def statement(instruction: Instruction) -> str:
    try:
        translate, parts = look_up(instruction.opcode)
        code = translate(Use(parts, instruction.operands, instruction.used_bytes))
        guard = f"if ({read(instruction.guard, 'pred')}) " if instruction.guard else ""
    except UnknownError as error:
        raise UnknownError(f"{instruction.opcode}: {error}", instruction.line) from None
    return f"{guard}{{ {code} }}"


def array(variable: Variable) -> str:
    return f"alignas({variable.alignment}) u8 {identifier(variable.name)}[{variable.size}]"


def heading(function: Function) -> str:
    names = [identifier(parameter.name) for parameter in function.parameters]
    if function.is_kernel:
        return f"void {function.name}(const void *{names[0]})"
    parameters = ", ".join(f"void *{name}" for name in names)
    return f"static void {identifier(function.name)}({parameters or 'void'})"


def definition(function: Function, source: str) -> Iterator[str]:
    yield f"{heading(function)} {{"
    yield "bool carry = false;"
    for register in function.registers.values():
        own = c_type(untyped(register.type))
        yield f"{own} {identifier(register.name)} = ({own})PTX_POISON;"
    for variable in function.variables:
        yield f"{array(variable)};"
        yield f"memset({identifier(variable.name)}, SIM_POISON, {variable.size});"
    for item in function.body:
        if isinstance(item, Label):
            yield f"{identifier(item.name)}:;"
        else:
            yield f'#line {item.line} "{source}"'  # so that faults name the line of PTX
            yield statement(item)
    yield "}"


def emit(module: Module, source: str, registers: dict[str, int]) -> Iterator[str]:
    """The lines of C. `registers` has each kernel's count in the machine code."""
    yield '#include "ptx/runtime.h"'
    for constant in module.constants:
        contents = ", ".join(map(str, constant.contents or b"\0"))
        yield f"PTX_CONSTANT {array(constant)} = {{{contents}}};"
    yield from (f"{heading(function)};" for function in module.functions)
    for function in module.functions:
        yield from definition(function, source)
        if function.is_kernel:
            name, size = function.name, function.parameters[0].size
            limits = f"{function.max_threads}, {registers[name]}"
            yield f"SIM_REGISTER_KERNEL({name}, {name}, {size}, {limits})"
