"""The instructions that compute a value from registers. arithmetic.h has the longer formulas."""

from operands import BITS, FLOAT, INTEGER, Row, Use, members, read, untyped, write, write_pair
from syntax import Group, UnknownError, width

WORD = "[su](?:32|64)"
ROUNDING = "(?P<rounding>r[nzmp])"
DIRECTIONS = {"rz": "FE_TOWARDZERO", "rm": "FE_DOWNWARD", "rp": "FE_UPWARD"}
TO_WHOLE_NUMBER = {"rni": "rint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}

# The opcode without its type, its types, the types of its result and operands, and the result.
# T is the instruction's type, U the unsigned one, B the one without a meaning, and W twice as wide.
# Float arithmetic must name its rounding, as ptxas is free to fuse any that doesn't.
FORMULAS = [
    ("add", INTEGER, "U U U", "{a} + {b}"),
    ("sub", INTEGER, "U U U", "{a} - {b}"),
    ("add.cc", WORD, "U U U", "ptx_carry(&carry, (u128){a} + {b}, {bits})"),
    ("sub.cc", WORD, "U U U", "ptx_carry(&carry, (u128){a} - {b}, {bits})"),
    ("addc.cc", WORD, "U U U", "ptx_carry(&carry, (u128){a} + {b} + carry, {bits})"),
    ("subc.cc", WORD, "U U U", "ptx_carry(&carry, (u128){a} - {b} - carry, {bits})"),
    ("addc", WORD, "U U U", "{a} + {b} + carry"),
    ("subc", WORD, "U U U", "{a} - {b} - carry"),
    ("mul.lo", INTEGER, "U U U", "(u64){a} * {b}"),
    ("mad.lo", INTEGER, "U U U U", "(u64){a} * {b} + {c}"),
    ("mul.hi", INTEGER, "T T T", "(u128){a} * {b} >> {bits}"),
    ("mad.hi", INTEGER, "T T T T", "((u128){a} * {b} >> {bits}) + {c}"),
    ("mul.wide", "[su](?:16|32)", "W T T", "(u64){a} * {b}"),
    ("mad.wide", "[su](?:16|32)", "W T T W", "(u64){a} * {b} + {c}"),
    ("div", INTEGER, "T T T", "ptx_quotient({a}, {b})"),
    ("rem", INTEGER, "T T T", "ptx_remainder({a}, {b})"),
    ("neg", "s(?:16|32|64)", "U U", "-{a}"),
    ("abs", "s(?:16|32|64)", "T T", "{a} < 0 ? -(u64){a} : {a}"),
    ("min", INTEGER, "T T T", "{a} < {b} ? {a} : {b}"),
    ("max", INTEGER, "T T T", "{a} > {b} ? {a} : {b}"),
    ("and", f"{BITS}|pred", "T T T", "{a} & {b}"),
    ("or", f"{BITS}|pred", "T T T", "{a} | {b}"),
    ("xor", f"{BITS}|pred", "T T T", "{a} ^ {b}"),
    ("not", BITS, "T T", "~{a}"),
    ("not", "pred", "T T", "!{a}"),
    ("shl", BITS, "T T u32", "{b} < {bits} ? (u64){a} << {b} : 0"),
    ("shr", "[bu](?:16|32|64)", "T T u32", "{b} < {bits} ? {a} >> {b} : 0"),
    ("shr", "s(?:16|32|64)", "T T u32", "{a} >> ({b} < {bits} ? {b} : {bits} - 1)"),
    ("shf.l.wrap", "b32", "T T T T", "ptx_join({a}, {b}) << {c} % 32 >> 32"),
    ("shf.r.wrap", "b32", "T T T T", "ptx_join({a}, {b}) >> {c} % 32"),
    ("shf.l.clamp", "b32", "T T T T", "ptx_join({a}, {b}) << min_i64({c}, 32) >> 32"),
    ("shf.r.clamp", "b32", "T T T T", "ptx_join({a}, {b}) >> min_i64({c}, 32)"),
    ("popc", "b(?:32|64)", "u32 T", "__builtin_popcountll({a})"),
    ("clz", "b(?:32|64)", "u32 T", "{bits} - 1 - ptx_top_bit({a})"),
    ("bfind", WORD, "u32 T", "ptx_top_bit({a})"),
    ("bfind.shiftamt", WORD, "u32 T", "ptx_top_bit({a}) < 0 ? -1 : {bits} - 1 - ptx_top_bit({a})"),
    ("brev", "b(?:32|64)", "T T", "ptx_reverse({a}, {bits})"),
    ("bfe", WORD, "T T u8 u8", "ptx_extract({a}, {b}, {c}, {signed})"),
    ("bfi", "b(?:32|64)", "T T T u8 u8", "ptx_insert({a}, {b}, {c}, {d})"),
    ("prmt", "b32", "T T T T", "ptx_permute(ptx_join({a}, {b}), {c})"),
    ("selp", f"{INTEGER}|{BITS}|{FLOAT}", "B B B pred", "{c} ? {a} : {b}"),
    (f"add.{ROUNDING}", FLOAT, "T T T", "{a} + {b}"),
    (f"sub.{ROUNDING}", FLOAT, "T T T", "{a} - {b}"),
    (f"mul.{ROUNDING}", FLOAT, "T T T", "{a} * {b}"),
    (f"div.{ROUNDING}", FLOAT, "T T T", "{a} / {b}"),
    (f"rcp.{ROUNDING}", FLOAT, "T T", "1 / {a}"),
    (f"sqrt.{ROUNDING}", FLOAT, "T T", "sqrt{f}({a})"),
    (f"(?:fma|mad).{ROUNDING}", FLOAT, "T T T T", "fma{f}({a}, {b}, {c})"),
    ("div.approx", "f32", "T T T", "ptx_rough_quotient({a}, {b})"),
    ("neg", FLOAT, "T T", "-{a}"),
    ("abs", FLOAT, "T T", "fabs{f}({a})"),
    ("min", FLOAT, "T T T", "ptx_least({a}, {b})"),
    ("max", FLOAT, "T T T", "-ptx_least(-{a}, -{b})"),
    ("min.NaN", "f32", "T T T", "isunordered({a}, {b}) ? NAN : ptx_least({a}, {b})"),
    ("max.NaN", "f32", "T T T", "isunordered({a}, {b}) ? NAN : -ptx_least(-{a}, -{b})"),
    ("copysign", FLOAT, "B B B", "{a} >> ({bits} - 1) << ({bits} - 1) | {b} << 1 >> 1"),
    ("testp.finite", FLOAT, "pred T", "isfinite({a})"),
    ("testp.infinite", FLOAT, "pred T", "isinf({a})"),
    ("testp.number", FLOAT, "pred T", "!isnan({a})"),
    ("testp.notanumber", FLOAT, "pred T", "isnan({a})"),
]

RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
UNSIGNED_RELATIONS = {"lo": "<", "ls": "<=", "hi": ">", "hs": ">="}
INTEGER_TESTS = {
    name: f"{{a}} {sign} {{b}}" for name, sign in (RELATIONS | UNSIGNED_RELATIONS).items()
}
FLOAT_TESTS = {
    **{name: INTEGER_TESTS[name] for name in RELATIONS},
    **{f"{name}u": f"isunordered({{a}}, {{b}}) || {INTEGER_TESTS[name]}" for name in RELATIONS},
    "ne": "islessgreater({a}, {b})",
    "num": "!isunordered({a}, {b})",
    "nan": "isunordered({a}, {b})",
}
CONNECTIVES = {"and": "&", "or": "|", "xor": "^"}


def rounded(
    use: Use, type_name: str, formula: str, operands: dict[str, str], **facts: object
) -> str:
    """Writes a formula's value, which is rounded as the instruction says."""
    direction = DIRECTIONS.get(use.parts.get("rounding", ""))
    if not direction:
        return write(use.operands[0], type_name, formula.format(**operands, **facts))
    # Only volatile variables keep the compiler from moving arithmetic past a change of the mode.
    held = "".join(f"volatile __auto_type {name} = {value}; " for name, value in operands.items())
    value = formula.format(**{name: name for name in operands}, **facts)
    return (
        f"{held}fesetround({direction}); volatile {type_name} result = {value}; "
        f"fesetround(FE_TONEAREST); {write(use.operands[0], type_name, 'result')}"
    )


def formula_row(opcode: str, types: str, signature: str, formula: str) -> Row:
    def translate(use: Use) -> str:
        own = use.parts["type"]
        bits = 1 if own == "pred" else width(own)
        letters = {"T": own, "U": f"u{bits}", "B": f"b{bits}", "W": f"{own[0]}{2 * bits}"}
        result, *taken = (letters.get(letter, letter) for letter in signature.split())
        values = map(read, use.exactly(1 + len(taken))[1:], taken)
        facts = {"bits": bits, "signed": int(own[0] == "s"), "f": "f" if own == "f32" else ""}
        return rounded(use, result, formula, dict(zip("abcd", values, strict=False)), **facts)

    return f"{opcode}.(?P<type>{types})", translate


def comparison_row(tests: dict[str, str], types: str) -> Row:
    def translate(use: Use) -> str:
        connective, own = CONNECTIVES.get(use.parts["connective"]), use.parts["type"]
        result, a, b, *other = use.exactly(4 if connective else 3)
        test = tests[use.parts["test"]].format(a=read(a, own), b=read(b, own))
        joined = f"{connective} other" if connective else ""
        held = "".join(f"bool other = {read(predicate, 'pred')}; " for predicate in other)
        results = write_pair(result, "pred", f"holds {joined}", f"(!holds) {joined}")
        return f"bool holds = {test}; {held}{results}"

    opcode = f"setp.(?P<test>{'|'.join(tests)})(?:.(?P<connective>and|or|xor))?"
    return f"{opcode}.(?P<type>{types})", translate


def convert(use: Use) -> str:
    to, source = use.parts["to"], use.parts["source"]
    whole = TO_WHOLE_NUMBER.get(use.parts["whole"])
    formula = f"{whole}({{a}})" if whole else "{a}"
    limits = f"{width(to)}, {int(to[0] == 's')}"
    if to[0] == "f":
        formula = f"ptx_clamp_to_unit(({to}){formula})" if use.parts["sat"] else f"({to}){formula}"
    elif source[0] == "f":
        of_nan = 1 << (width(to) - 1) if 64 in (width(to), width(source)) else 0
        formula = f"isnan({{a}}) ? {of_nan}U : ptx_saturate_float({formula}, {limits})"
    elif use.parts["sat"]:
        formula = f"ptx_saturate({formula}, {limits})"
    return rounded(use, to, formula, {"a": read(use.exactly(2)[1], source)})


def move(use: Use) -> str:
    """A vector on either side stands for the parts of one value, the lowest first."""
    to, source = use.exactly(2)
    own = untyped(use.parts["type"])
    parts = members(to) if isinstance(to, Group) else members(source)
    if len(parts) == 1:
        return write(to, own, read(source, own))
    if len(parts) not in (2, 4):
        raise UnknownError(f"a vector of {len(parts)}")
    step = width(own) // len(parts)
    if isinstance(to, Group):
        writes = (write(part, f"b{step}", f"whole >> {i * step}") for i, part in enumerate(parts))
        return f"u64 whole = {read(source, own)}; {''.join(writes)}"
    shifted = (f"(u64){read(part, f'b{step}')} << {i * step}" for i, part in enumerate(parts))
    return write(to, own, " | ".join(shifted))


NUMBER = f"[su]8|{INTEGER}|{FLOAT}"
ROWS: list[Row] = [
    *(formula_row(*formula) for formula in FORMULAS),
    comparison_row(INTEGER_TESTS, f"{INTEGER}|{BITS}"),
    comparison_row(FLOAT_TESTS, FLOAT),
    (
        f"cvt(?:.{ROUNDING}|.(?P<whole>r[nzmp]i))?(?P<sat>.sat)?"
        f".(?P<to>{NUMBER}).(?P<source>{NUMBER})",
        convert,
    ),
    (f"mov.(?P<type>{INTEGER}|{BITS}|{FLOAT}|pred)", move),
]
