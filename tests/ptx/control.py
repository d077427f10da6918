"""Branches, calls, barriers and the instructions in which a warp's lanes meet."""

from operands import Row, Use, bits_of, members, read, target, write, write_pair
from syntax import Group, Literal, Operand, UnknownError

SHUFFLES = {
    "idx": "SIM_SHUFFLE",
    "up": "SIM_SHUFFLE_UP",
    "down": "SIM_SHUFFLE_DOWN",
    "bfly": "SIM_SHUFFLE_XOR",
}
VOTES = {
    "ballot.b32": "ayes",
    "any.pred": "ayes != 0",
    "all.pred": "ayes == {mask}",
    "uni.pred": "ayes == 0 || ayes == {mask}",
}
TALLIES = {"popc.u32": "ayes", "or.pred": "ayes != 0", "and.pred": "ayes == ptx_threads()"}
BARRIER = "(?:bar|barrier)(?:.cta)?"


def branch_by_index(use: Use) -> str:
    index, labels = use.exactly(2)
    cases = "".join(f"case {i}: goto {target(label)}; " for i, label in enumerate(members(labels)))
    return f"switch ({read(index, 'u32')}) {{ {cases}default: ptx_trap(SIM_SITE); }}"


def call(use: Use) -> str:
    """The result and the arguments are variables, and the function is given their addresses."""
    callees = [operand for operand in use.operands if not isinstance(operand, Group)]
    if len(callees) != 1:
        raise UnknownError("an indirect call")
    lists = (operand.members for operand in use.operands if isinstance(operand, Group))
    addresses = (f"(void *){bits_of(variable)}" for listed in lists for variable in listed)
    return f"{target(callees[0])}({', '.join(addresses)});"


def block_call(barrier: Operand, vote: str) -> str:
    if barrier != Literal(0):
        raise UnknownError("a barrier other than number 0")
    return f"sim_sync_threads({vote}, SIM_SITE)"


def tally(use: Use) -> str:
    result, barrier, vote = use.exactly(3)
    answer = write(result, "u32", TALLIES[use.parts["tally"]])
    return f"int ayes = {block_call(barrier, read(vote, 'pred'))}; {answer}"


def warp_call(operation: str, mask: Operand, value: str) -> str:
    return f"sim_warp_call({operation}, {read(mask, 'u32')}, {value}, 0, 32, SIM_SITE)"


def shuffle(use: Use) -> str:
    result, *given = use.exactly(5)
    arguments = ", ".join(read(operand, "b32") for operand in given)
    shuffled = f"ptx_shuffle({SHUFFLES[use.parts['mode']]}, {arguments}, SIM_SITE)"
    return (
        f"ptx_shuffled got = {shuffled}; {write_pair(result, 'b32', 'got.value', 'got.in_range')}"
    )


def vote(use: Use) -> str:
    result, predicate, mask = use.exactly(3)
    answer = write(result, "b32", VOTES[use.parts["mode"]].format(mask=read(mask, "u32")))
    return f"u32 ayes = {warp_call('SIM_BALLOT', mask, read(predicate, 'pred'))}; {answer}"


def match(use: Use) -> str:
    result, value, mask = use.exactly(3)
    alike = warp_call("SIM_MATCH_ANY", mask, read(value, use.parts["type"]))
    if use.parts["mode"] == "any":
        return write(result, "b32", alike)
    answers = write_pair(result, "b32", "all ? alike : 0", "all")
    return f"u32 alike = {alike}; bool all = alike == {read(mask, 'u32')}; {answers}"


def reduce(use: Use) -> str:
    result, value, mask = use.exactly(3)
    operation = f"SIM_REDUCE_{use.parts['operation'].upper()}"
    return write(result, "b32", warp_call(operation, mask, read(value, use.parts["type"])))


ROWS: list[Row] = [
    ("bra(?:.uni)?", lambda use: f"goto {target(*use.exactly(1))};"),
    ("brx.idx(?:.uni)?", branch_by_index),
    ("call(?:.uni)?", call),
    ("ret(?:.uni)?", lambda _: "return;"),
    ("trap", lambda _: "ptx_trap(SIM_SITE);"),
    (f"{BARRIER}.sync(?:.aligned)?", lambda use: f"{block_call(use.exactly(1)[0], '0')};"),
    (f"{BARRIER}.red.(?P<tally>{'|'.join(TALLIES)})", tally),
    ("bar.warp.sync", lambda use: f"{warp_call('SIM_SYNC_WARP', use.exactly(1)[0], '0')};"),
    (f"shfl.sync.(?P<mode>{'|'.join(SHUFFLES)}).b32", shuffle),
    (f"vote.sync.(?P<mode>{'|'.join(VOTES)})", vote),
    ("match.(?P<mode>any|all).sync.(?P<type>b32|b64)", match),
    ("redux.sync.(?P<operation>add|min|max|and|or|xor).(?P<type>[bsu]32)", reduce),
]
