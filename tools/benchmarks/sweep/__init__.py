"""100,000 runs of small numeric models, so that the throughput of vectors is all that counts.

JAX takes part if the Python that has Numba has it too, or if JAX_PYTHON names one that does.
"""

import csv
import filecmp
import math
import os
import subprocess
from collections import defaultdict
from pathlib import Path

from benchmarks.harness import Bench, BenchError, Command, last_row, require_agreement

HERE = Path(__file__).parent
HUNDREDTHS = "0.01:0.01:1"
RATES = "0.005:0.005:0.05"
GRIDS = {
    "hebbian": f"--vary beta={HUNDREDTHS} --vary gamma={HUNDREDTHS} --vary eta={RATES}",
    "logistic": f"--vary weight={HUNDREDTHS} --vary speed={HUNDREDTHS} --vary fatigue={RATES}",
    "noisy": f"--vary bias={HUNDREDTHS} --vary speed={HUNDREDTHS} --seeds 10",
}


def table_of(bench: Bench, maker: str) -> Path:
    return bench.folder / f"sweep-{maker}.csv"


def sweep(bench: Bench, model: str, steps: int, *options: str, threads: int = 1) -> Command:
    limits: Command = ["--end", steps, "--threads", threads, *options]
    output: Command = ["-o", table_of(bench, f"{threads}")]
    return [bench.ensue, "sweep", HERE / f"{model}.ens", *GRIDS[model].split(), *limits, *output]


def means(table: Path) -> dict[str, float]:
    sums: dict[str, float] = defaultdict(float)
    with table.open() as file:
        rows = csv.DictReader(file)
        for row in rows:
            if error := row.pop("error"):
                raise BenchError(error)
            for name, cell in row.items():
                sums[name] += float(cell)
        return {name: total / (rows.line_num - 1) for name, total in sums.items()}


def require_same_bytes(ours: Path, theirs: Path) -> None:
    if not filecmp.cmp(ours, theirs, shallow=False):
        raise BenchError(f"{ours} and {theirs} differ")


def race_cpp(bench: Bench, model: str, label: str, steps: int) -> None:
    ours, theirs = table_of(bench, "1"), table_of(bench, "cpp")
    peer = bench.compile(HERE / f"{model}.cpp")
    ensue, cpp = bench.race(sweep(bench, model, steps), [peer, steps, theirs])
    if model != "noisy":
        require_same_bytes(ours, theirs)
    elif not math.isclose(means(ours)["top_mood"], means(theirs)["top_mood"], rel_tol=0.1):
        raise BenchError(f"{ours} and {theirs} differ by more than chance")
    bench.report(f"{label}, {steps:,} steps: Ensue / C++", ensue.cpu, cpp.cpu, at_most=1.5)


def race_python(bench: Bench, name: str, python: Path) -> None:
    steps = bench.scaled(2_000)
    script = HERE / f"hebbian_{name.lower()}.py"
    peer: Command = [python, script, steps, bench.folder / "sweep.npy"]
    ensue, theirs = bench.race(sweep(bench, "hebbian", steps), peer)
    require_agreement(means(table_of(bench, "1")), last_row(theirs.output))
    bench.report(f"hebbian, {steps:,} steps: {name} / Ensue", theirs.cpu, ensue.cpu, at_least=6)


def race_threads(bench: Bench) -> None:
    steps = bench.scaled(20_000)
    one, two = bench.race(*(sweep(bench, "hebbian", steps, threads=count) for count in (1, 2)))
    require_same_bytes(table_of(bench, "1"), table_of(bench, "2"))
    bench.report("hebbian: wall time on one thread / on two", one.wall, two.wall, at_least=1.7)


def race_memory(bench: Bench) -> None:
    steps = bench.scaled(200)
    many, few = bench.race(*(sweep(bench, "hebbian", steps, "--seeds", n) for n in ("20", "1")))
    label = "hebbian: memory for 2,000,000 runs / for 100,000"
    bench.report(label, many.memory, few.memory, at_most=1.1, unit="MB")


def run(bench: Bench) -> None:
    race_cpp(bench, "hebbian", "hebbian", bench.scaled(20_000))
    race_cpp(bench, "logistic", "logistic (exp)", bench.scaled(5_000))
    race_cpp(bench, "noisy", "noisy (draws)", bench.scaled(5_000))
    race_python(bench, "Numba", bench.python)
    python = Path(os.environ.get("JAX_PYTHON", bench.python))
    if subprocess.run([python, "-c", "import jax"], capture_output=True, check=False).returncode:
        print(f"  (No JAX in {python}; JAX_PYTHON can name a Python that has it.)")
    else:
        race_python(bench, "JAX", python)
    race_threads(bench)
    race_memory(bench)
