"""The translator refuses what it doesn't know, and finds the registers that ptxas reports.

usage: test_translator.py PTXAS ARCHITECTURE KEPT_FOLDER
"""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TRANSLATE = Path(__file__).parent.parent / "translate.py"
PTXAS, ARCHITECTURE, KEPT = sys.argv[1:]

# A statement, and what the refusal says of it.
REFUSED = {
    "ex2.approx.f32 %r1, %r1;": "ex2.approx.f32: unknown instruction",
    "add.rn.ftz.f32 %r1, %r1, %r1;": "add.rn.ftz.f32: unknown instruction or modifier",
    "mul.f32 %r1, %r1, %r1;": "mul.f32: unknown instruction",
    "atom.global.add.f32 %r1, [%rd1], %r1;": "atom.global.add.f32: unknown instruction",
    "mov.u32 %r1, %clock;": "mov.u32: unknown name %clock",
    "bar.sync 1;": "bar.sync: a barrier other than number 0",
    "bar.sync 0, 64;": "bar.sync: 2 operands instead of 1",
    "add.rn.f32 %r1, %r1, 1;": "add.rn.f32: a literal that is not of type f32",
    "ld.v2.u32 %r1, [%rd1];": "ld.v2.u32: a vector of 1",
    "add.s32 %r1, %r1, 1 + 2;": "unexpected +",
    ".shared .b32 counter;": "unknown directive .shared",
    ".reg .f16 half;": "unknown directive .f16",
    '.pragma "unheard_of";': 'unknown pragma "unheard_of"',
}


class Translator(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(shutil.copytree(KEPT, Path(scratch.name, "kept")))
        self.output = self.folder / "output.c"
        (self.ptx,) = self.folder.glob("*.ptx")

    def translate(self) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, "-B", TRANSLATE, self.folder, ARCHITECTURE, self.output]
        return subprocess.run(list(map(str, command)), capture_output=True, text=True)

    def test_unknown_statements_fail_with_their_line(self) -> None:
        before, _, after = self.ptx.read_text().partition("ret;")
        line = before.count("\n") + 1
        for statement, message in REFUSED.items():
            with self.subTest(statement):
                self.ptx.write_text(f"{before}{statement} ret;{after}")
                run = self.translate()
                self.assertNotEqual(run.returncode, 0)
                self.assertIn(f"{self.ptx}:{line}: error: {message}", run.stderr)
                self.assertFalse(self.output.exists())

    def test_registers_are_those_of_ptxas(self) -> None:
        command = [PTXAS, "-v", f"-arch=sm_{ARCHITECTURE}", "--fmad=false", self.ptx.name]
        log = subprocess.check_output(command, cwd=self.folder, stderr=subprocess.STDOUT, text=True)
        reported = dict(re.findall(r"entry function '(\w+)'.*?Used (\d+) reg", log, re.DOTALL))
        self.assertEqual(self.translate().returncode, 0)
        given = re.findall(r"SIM_REGISTER_KERNEL\((\w+),.* (\d+)\)", self.output.read_text())
        self.assertGreater(len(set(reported.values())), 1)
        self.assertEqual(dict(given), reported)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
