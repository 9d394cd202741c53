"""Bounded temporal properties on a long table, reading included; and checks while a run goes."""

import random
from pathlib import Path

from benchmarks.harness import Bench, Command

HERE = Path(__file__).parent
STATES = "state p\nstate q\nstate x: real\nstate y: real\n"
FORMULAS = {
    "responds": "always (p => eventually[0, {}] q)",
    "stays_low": "always (x > 0.5 => always[0, {}] y < 0.9)",
}

WATCHED = """
include "induced_feelings/hebbian.ens"
measure peak = highest(feeling(b))
measure felt = duration(feeling(b) > 0.3)
property follows: always (srs(w) > 0.5 => feeling(b) <= 1)
"""


def write_table(path: Path, rows: int, style: str) -> None:
    """Noise, in which all three properties hold, so that no monitor can stop early."""
    draw = random.Random(1).random
    with path.open("w") as table:
        table.write("time,p,q,x,y,z\n")
        for time in range(rows):
            is_active = time < rows - 1001
            p = is_active and draw() < 0.3
            q = time % 10 == 0 or draw() < 0.2
            x = draw() if is_active else 0.0
            reals = ",".join(f"{real:{style}}" for real in (x, 0.89 * draw(), draw()))
            table.write(f"{time},{p:d},{q:d},{reals}\n")


def race_table(bench: Bench, peer: Path, style: str, cases: list[tuple[str, int]]) -> None:
    table = bench.folder / "monitor.csv"
    write_table(table, bench.scaled(1_000_000), style)
    for name, window in cases:
        formula = FORMULAS[name].format(window)
        properties = bench.folder / "monitor.ens"
        properties.write_text(f"{STATES}property {name}: {formula}\n")
        # Either program fails the benchmark by its exit status unless the property holds.
        ours, cpp = bench.race(
            [bench.ensue, "check", properties, "--trace", table], [peer, table, name, window]
        )
        bench.report(f"{formula}: Ensue / C++", ours.cpu, cpp.cpu, at_most=1.5)


def race_watched(bench: Bench, engine: str, steps: int) -> None:
    def last_step(text: str, name: str, end: int) -> Command:
        model = bench.folder / f"{name}.ens"
        model.write_text(text)
        return [bench.ensue, "run", model, "--final", "--end", end, "--engine", engine]

    long, short, plain = bench.race(
        last_step(WATCHED, "watched", steps),
        last_step(WATCHED, "watched", max(steps // 10, 1)),
        last_step(WATCHED.partition("measure")[0], "unwatched", steps),
    )
    label = f"{engine}, {steps:,} steps"
    bench.report(f"{label}: with measures and an invariant / without", long.cpu, plain.cpu)
    label += ": memory / that of a tenth the steps"
    bench.report(label, long.memory, short.memory, at_most=1.1, unit="MB")


def run(bench: Bench) -> None:
    peer = bench.compile(HERE / "monitor.cpp")
    usual = [("responds", 10), ("responds", 1000), ("stays_low", 50)]
    race_table(bench, peer, ".4f", [*usual, ("responds", 100_000)])
    print("  With numbers of uneven width:")
    race_table(bench, peer, ".4g", usual)
    race_watched(bench, "native", bench.scaled(100_000_000))
    race_watched(bench, "events", bench.scaled(2_000_000))
