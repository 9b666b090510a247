"""Puts a page's blocks together as programs, and refuses a block that would be in none.

A block of C, C++ or Fortran is a whole program. So is one of Python that begins with an import; any
other continues the one before. Comments on the lines just above a block say the rest:

    <!-- test: fragment NAME -->      scaffolds/PAGE.c.in or .f90.in includes it as "NAME"
    <!-- test: needs a GPU -->        its program is always compiled, but runs only in manual.gpu
    <!-- test: prints on N ranks -->  the lines, in any order, of each program since the last such
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from pages import MARK, blocks, prose, read

SUFFIXES = {"c": ".c", "cpp": ".cpp", "fortran": ".f90", "python": ".py"}
NOT_RUN = {"sh", "cmake", "text", ""}
SCAFFOLDS = Path(__file__).resolve().parent / "scaffolds"
KNOWN_MARK = re.compile(r"fragment \w+|needs a GPU|prints on \d+ ranks")


class ManualError(Exception):
    pass


@dataclass
class Program:
    name: str
    language: str
    source: str
    fragments: dict[str, str] = field(default_factory=dict)
    needs_gpu: bool = False
    ranks: int = 3
    output: str | None = None

    @property
    def needs_torch(self):
        return bool(re.search(r"^import torch", self.source, re.MULTILINE))


def argument(block, pattern):
    return next((found[1] for mark in block.marks if (found := re.fullmatch(pattern, mark))), None)


def at_its_line(block, earlier=""):
    """Compilers and tracebacks then give the page's line numbers."""
    return earlier + "\n" * (block.line - 1 - earlier.count("\n")) + block.text


def add_fragment(programs, block, name):
    scaffold = SCAFFOLDS / f"{block.page.stem}{SUFFIXES[block.language]}.in"
    if not scaffold.exists() or f'include "{name}"' not in read(scaffold):
        raise ManualError(f'{block}: {scaffold.name} does not include "{name}"')
    program = next((each for each in programs if each.name == scaffold.name), None)
    if not program:
        programs.append(program := Program(scaffold.name, block.language, read(scaffold)))
    if name in program.fragments:
        raise ManualError(f"{block}: a second fragment is called {name}")
    program.fragments[name] = at_its_line(block)
    return program


def add_code(programs, block):
    if name := argument(block, r"fragment (\w+)"):
        return add_fragment(programs, block, name)
    if block.language == "python" and not block.text.startswith(("import ", "from ")):
        program = next((each for each in reversed(programs) if each.language == "python"), None)
        if not program:
            raise ManualError(f"{block}: there is no earlier block to continue")
        program.source = at_its_line(block, program.source)
        return program
    if block.language == "c" and "int main(" not in block.text:
        raise ManualError(f"{block}: neither a whole program nor marked as a fragment")
    programs.append(Program(str(block), block.language, at_its_line(block)))
    return programs[-1]


def state_output(programs, block, ranks):
    waiting = [program for program in programs if program.output is None]
    if not waiting:
        raise ManualError(f"{block}: no program prints this")
    for program in waiting:
        program.ranks, program.output = ranks, block.text


def programs_of(page):
    if stray := MARK.search(prose(page)):
        raise ManualError(f"{page.name}: {stray[0]} stands above no block")
    programs = []
    for block in blocks(page):
        if not all(map(KNOWN_MARK.fullmatch, block.marks)):
            raise ManualError(f"{block}: one of the marks {block.marks} is unknown")
        if block.language in SUFFIXES:
            add_code(programs, block).needs_gpu |= "needs a GPU" in block.marks
        elif block.language not in NOT_RUN:
            raise ManualError(f"{block}: no test runs the language {block.language}")
        elif ranks := argument(block, r"prints on (\d+) ranks"):
            state_output(programs, block, int(ranks))
    return programs
