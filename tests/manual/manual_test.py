"""manual_test.py ENSUE [PAGE...]: runs the examples of the manual, and follows its links.

A page runs from top to bottom in a copy of the project's folders, with `ensue` on the path.

```sh            Each command must succeed.
```console       `$ command`, then all that it prints. A line `...` stands for any lines.
```ens           A whole model. It must run, or be refused if it has an `# error:` comment.
```LANGUAGE title="NAME"    Is first saved under that name, for the commands that follow.
"""

import difflib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^( *)```(\w*)(.*)\n((?:.*\n)*?) *```$", re.MULTILINE)
# These build, install, need a cluster or never end. Other tests cover them.
NOT_RUN = re.compile(
    r"(\w+=\S+ )*(tools/|\.ci/|build\S*/|(cmake|cpack|ctest|git|sudo|apt\S*|mpirun|srun|cd|export) "
    r"|(xdg-)?open |ensue view )"
)


class Page:
    def __init__(self, path: Path, folder: Path) -> None:
        self.path = path
        self.text = path.read_text()
        self.folder = folder
        self.commands = 0

    def shell(self, command: str) -> tuple[int, str]:
        self.commands += 1
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
            check=False,
        )
        return done.returncode, done.stdout

    def check_commands(self, body: str) -> Iterator[str]:
        for line in body.replace("\\\n", "").splitlines():
            command = re.sub(r"^tools/run ", "ensue ", line.strip())
            if command and not NOT_RUN.match(command):
                status, said = self.shell(f"set -o pipefail; {command}")
                if status != 0:
                    yield f"`{command}` ends with status {status}:\n{said[-1000:]}"

    def check_transcript(self, body: str) -> Iterator[str]:
        for line, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", body, re.M):
            command = re.sub(r"^tools/run ", "ensue ", line)
            if NOT_RUN.match(command):
                continue
            expected, found = lines_of(shown), lines_of(self.shell(command)[1])
            pattern = "".join(
                r"(?:.*\n)*" if row.strip() in ("...", "…") else re.escape(row) for row in expected
            )
            if not re.fullmatch(pattern, "".join(found)):
                changes = list(difflib.unified_diff(expected, found, "shown", "printed"))
                yield f"`{command}` prints something else:\n{''.join(changes[:60])}"

    def check_model(self, name: str, body: str) -> Iterator[str]:
        status, said = self.shell(f"ensue run '{name}' --final")
        if status != (2 if "# error:" in body else 0):
            yield f"the model ends with status {status}:\n{said[-1000:]}"

    def check_block(self, language: str, remarks: str, body: str) -> Iterator[str]:
        title = re.search(r'title="(.+)"', remarks)
        name = title[1] if title else "docs/example"
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(body)
        if language == "sh":
            yield from self.check_commands(body)
        elif language == "console":
            yield from self.check_transcript(body)
        elif language == "ens":
            yield from self.check_model(name, body)

    def check_links(self) -> Iterator[str]:
        prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", self.text))
        for file, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose):
            target = self.path.parent / file if file else self.path
            if not target.exists():
                yield f"there is no {file}"
            elif anchor and anchor not in anchors_of(target):
                yield f"{target.name} has no heading #{anchor}"

    def complaints(self) -> Iterator[str]:
        for block in BLOCK.finditer(self.text):
            indent, language, remarks, body = block.groups()
            line = self.text.count("\n", 0, block.start()) + 1
            for complaint in self.check_block(
                language, remarks, re.sub(f"(?m)^{indent}", "", body)
            ):
                yield f"{self.path}:{line}: {complaint}"
        for complaint in self.check_links():
            yield f"{self.path}: {complaint}"


def lines_of(text: str) -> list[str]:
    return [line.rstrip() + "\n" for line in text.rstrip().splitlines()]


def anchors_of(page: Path) -> list[str]:
    headings = re.findall(r"^#+ (.+)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def main() -> int:
    program = Path(sys.argv[1]).resolve()
    os.environ.update(PATH=f"{program.parent}:{os.environ['PATH']}", COLUMNS="100")
    pages = [Path(name) for name in sys.argv[2:]] or [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    failures = commands = 0
    for path in sorted(pages):
        with tempfile.TemporaryDirectory() as folder:
            for part in ("docs", "models", "tests", "tools"):
                shutil.copytree(ROOT / part, Path(folder, part))
            page = Page(path, Path(folder))
            for complaint in page.complaints():
                print(complaint, flush=True)
                failures += 1
            commands += page.commands
    print(f"{commands} examples on {len(pages)} pages, {failures} faults")
    return 1 if failures or not commands else 0


if __name__ == "__main__":
    sys.exit(main())
