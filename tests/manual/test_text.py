"""The manual's links resolve, no block escapes the tests, and the reference has every call."""

import re
import tempfile
import unittest
from pathlib import Path

from pages import ROOT, broken_links, pages, read
from programs import ManualError, programs_of


def reference_rows():
    """C, Fortran, Python, and whether it is collective."""
    lines = read(ROOT / "docs/reference.md").splitlines()
    return [[cell.strip() for cell in line.split("|")[1:5]] for line in lines if line[:2] == "| "]


def names_in_column(column):
    return set(re.findall(r"\w+", " ".join(row[column] for row in reference_rows())))


def calls_of_header():
    """Whether each is collective. A comment serves the calls up to the next empty line."""
    declarations = read(ROOT / "include/wefft.h").partition("visibility push")[2]
    return {
        name: "yes" if "/* Collective" in paragraph else "no"
        for paragraph in declarations.split("\n\n")
        for name in re.findall(r"^\w[^(\n]*\b(wefft_\w+)\(", paragraph, re.MULTILINE)
    }


class Manual(unittest.TestCase):
    maxDiff = None

    def test_links_resolve(self):
        broken = [f"{page.name}: {link}" for page in pages() for link in broken_links(page)]
        self.assertEqual(broken, [])

    def test_readme_leads_to_every_page(self):
        readme, *others = pages()
        unlisted = [page for page in others if f"]({page.relative_to(ROOT)})" not in read(readme)]
        self.assertEqual(unlisted, [])

    def test_every_block_is_in_a_program_that_runs(self):
        programs = [program for page in pages() for program in programs_of(page)]
        self.assertEqual({each.language for each in programs if each.needs_gpu}, {"c"})

    def test_reference_matches_the_header(self):
        listed = {row[0].strip("`"): row[3] for row in reference_rows() if row[0][:1] == "`"}
        self.assertEqual(listed, calls_of_header())

    def test_reference_has_fortrans_calls(self):
        module = read(ROOT / "bindings/fortran/wefft.f90")
        calls = set(re.findall(r"generic, public :: (\w+)", module))
        for names in re.findall(r"^ *(?:procedure, )?public :: (.*)", module, re.MULTILINE):
            calls |= {name.split()[0] for name in names.split(",")}
        self.assertIn("forward", calls)
        self.assertEqual(calls - names_in_column(1), {"wefft_callback", "wefft_pointwise"})

    def test_reference_has_pythons_calls(self):
        package = ROOT / "bindings/python/wefft"
        source = "".join(
            read(package / f"_{name}.py") for name in ("plan", "halo", "runner", "queries")
        )
        calls = set(re.findall(r"^(?: {4})?def ([a-z]\w*)", source, re.MULTILINE))
        self.assertIn("forward", calls)
        self.assertEqual(calls - names_in_column(2), set())


class Checks(unittest.TestCase):
    """They do notice a fault."""

    def page(self, text):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        page = Path(folder.name, "page.md")
        page.write_text(text)
        return page

    def test_broken_links(self):
        page = self.page("## A `b`'s c\n[1](#a-bs-c) [2](page.md#a-bs-c) [3](#d) [4](other.md)\n")
        self.assertEqual(list(broken_links(page)), ["#d", "other.md"])

    def test_blocks_that_would_not_run(self):
        for text in (
            "```c\nint x;\n```\n",
            "- a list\n  ```c\n  int x;\n  ```\n",
            "```py\nimport os\n```\n",
            "```python\nx = 1\n```\n",
            "<!-- test: fragment missing -->\n```c\nint x;\n```\n",
            "<!-- test: skip -->\n```python\nimport os\n```\n",
            "<!-- test: prints on 2 ranks -->\n```text\n1\n```\n",
            "<!-- test: prints on 2 ranks -->\n\n```text\n1\n```\n",
        ):
            with self.subTest(text), self.assertRaises(ManualError):
                programs_of(self.page(text))


if __name__ == "__main__":
    unittest.main()
