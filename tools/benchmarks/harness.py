"""Builds peers, races whole processes against each other, and judges the ratios.

A machine's speed drifts, so rivals take turns, and only ratios of medians are quoted.
"""

import csv
import io
import math
import os
import platform
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

Command = Sequence[str | Path | int]


class BenchError(Exception):
    """A program failed, or rivals disagree, so that their times mean nothing."""


@dataclass(frozen=True)
class Timing:
    cpu: float  # User and system seconds, on all threads.
    wall: float
    memory: float  # Peak resident megabytes.
    output: str


def time_once(command: Command) -> Timing:
    words = [str(word) for word in command]
    with (
        tempfile.TemporaryFile("w+") as out,
        tempfile.TemporaryFile("w+") as err,
        tempfile.NamedTemporaryFile("w+") as peak,
    ):
        # A child of this script would inherit its peak memory. GNU time is small enough.
        metered = ["time", "--format=%M", f"--output={peak.name}", *words]
        started = time.perf_counter()
        process = subprocess.Popen(metered, stdout=out, stderr=err, cwd=ROOT)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode != 0:
            raise BenchError(f"{shlex.join(words)} failed:\n{err.read()}")
        return Timing(usage.ru_utime + usage.ru_stime, wall, int(peak.read()) / 1024, out.read())


def last_row(table: str) -> dict[str, float]:
    """Of CSV text with a header. Empty cells are left out."""
    *_, row = csv.DictReader(io.StringIO(table))
    return {name: float(cell) for name, cell in row.items() if cell}


def require_agreement(ours: Mapping[str, float], peers: Mapping[str, float]) -> None:
    """Every number of the peer's must be among ours, to nine digits."""
    for name, expected in peers.items():
        if not math.isclose(ours.get(name, math.nan), expected, rel_tol=1e-9, abs_tol=1e-12):
            raise BenchError(f"{name} is {ours.get(name)} here, but {expected} in the peer")


def processor() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()


class Bench:
    def __init__(self, repeats: int, scale: float, python: Path | None) -> None:
        self.repeats = repeats
        self.scale = scale
        self.misses = 0
        self.ensue = ROOT / "build" / "ensue"
        self.folder = ROOT / "build" / "bench"  # For peers, generated inputs and outputs.
        self._python = python
        self._set_up("install_packages time; build ensue")
        self.folder.mkdir(exist_ok=True)
        os.environ["NUMBA_CACHE_DIR"] = str(self.folder / "numba")
        print(f"{processor()}, {os.cpu_count()} cores; medians of {repeats}, whole processes")
        if scale != 1:
            print(f"The work is scaled by {scale}, so the targets do not apply.")

    @staticmethod
    def _set_up(call: str) -> None:
        script = f"set -euo pipefail; source tools/setup.sh; {call}"
        if subprocess.run(["bash", "-c", script], cwd=ROOT, check=False).returncode != 0:
            raise BenchError(f"`{call}` failed")

    @cached_property
    def python(self) -> Path:
        """One that has Numba."""
        if self._python is None:
            self._set_up("install_packages python3-numba")
        python = (self._python or Path("/usr/bin/python3")).absolute()
        version = time_once([python, "-c", "import numba; print(numba.__version__)"]).output
        print(f"  (Numba {version.strip()})")
        return python

    def scaled(self, size: int) -> int:
        return max(1, round(size * self.scale))

    def compile(self, source: Path, *flags: str) -> Path:
        """A C++ peer, tuned for this machine, with arithmetic as exact as Ensue's."""
        program = self.folder / f"{source.parent.name}-{source.stem}"
        tuning = ["-std=c++20", "-O3", "-ffp-contract=off", "-march=native"]
        time_once(["g++", *tuning, source, "-o", program, *flags])
        return program

    def race(self, *commands: Command) -> list[Timing]:
        """The medians of each command. A first round, which is not counted, warms the caches."""
        rounds = [[time_once(command) for command in commands] for _ in range(self.repeats + 1)]
        return [
            Timing(
                statistics.median(run.cpu for run in runs),
                statistics.median(run.wall for run in runs),
                statistics.median(run.memory for run in runs),
                runs[-1].output,
            )
            for runs in zip(*rounds[1:], strict=True)
        ]

    def report(
        self,
        label: str,
        numerator: float,
        denominator: float,
        *,
        at_most: float = math.inf,
        at_least: float = 0,
        unit: str = "s",
    ) -> None:
        """Prints a ratio, with its target if it has one."""
        ratio = numerator / denominator
        line = f"  {label:64} {numerator:8.4g} / {denominator:<8.4g} {unit:2} = {ratio:7.2f}"
        target = f"at least {at_least:.3g}" if at_least > 0 else f"at most {at_most:.3g}"
        if at_least > 0 or at_most < math.inf:
            is_missed = self.scale == 1 and not at_least <= ratio <= at_most
            self.misses += is_missed
            line += f"   {target}{'   MISSED' if is_missed else ''}"
        print(line, flush=True)
