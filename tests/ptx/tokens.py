"""Cuts PTX into tokens, and reads them one at a time."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from syntax import Literal, UnknownError

TOKEN = re.compile(
    r"""(?P<blank>\s+|//[^\n]*|/\*.*?\*/)
      | (?P<string>"[^"\n]*")
      | (?P<directive>\.\w+)
      | (?P<number>\d[\w.]*)
      | (?P<name>[%$A-Za-z_](?:[\w$.]|::)*)
      | (?P<mark>.)""",
    re.VERBOSE | re.DOTALL,
)

Item = TypeVar("Item")


class Token(NamedTuple):
    kind: str
    text: str
    line: int


def scan(text: str) -> Iterator[Token]:
    line = 1
    for found in TOKEN.finditer(text):
        if found.lastgroup == "blank":
            line += found[0].count("\n")
        else:
            yield Token(str(found.lastgroup), found[0], line)
    yield Token("end", "the end of the file", line)


class Tokens:
    def __init__(self, text: str) -> None:
        self.rest = scan(text)
        self.next = next(self.rest)

    def unknown(self) -> UnknownError:
        what = "unknown directive" if self.next.kind == "directive" else "unexpected"
        return UnknownError(f"{what} {self.next.text}", self.next.line)

    def take(self, kind: str) -> str:
        if self.next.kind != kind:
            raise self.unknown()
        taken, self.next = self.next, next(self.rest)
        return taken.text

    def accept(self, *texts: str) -> str:
        """Takes the next token if it is one of these. Otherwise returns the empty string."""
        return self.take(self.next.kind) if self.next.text in texts else ""

    def expect(self, *texts: str) -> str:
        if self.next.text not in texts:
            raise self.unknown()
        return self.take(self.next.kind)

    def literal(self) -> Literal:
        sign = -1 if self.accept("-") else 1
        if sign > 0 and re.fullmatch(r"0[fF][\dA-Fa-f]{8}|0[dD][\dA-Fa-f]{16}", self.next.text):
            digits = self.take("number")[2:]
            return Literal(int(digits, 16), 4 * len(digits))
        if not re.fullmatch(r"(0|[1-9]\d*|0[xX][\dA-Fa-f]+)U?", self.next.text):
            raise self.unknown()
        return Literal(sign * int(self.take("number").removesuffix("U"), 0))

    def integer(self) -> int:
        return self.literal().bits

    def listed(self, item: Callable[[], Item], end: str) -> list[Item]:
        """Items with commas between them, up to and including `end`."""
        if self.accept(end):
            return []
        items = [item()]
        while self.expect(",", end) == ",":
            items.append(item())
        return items
