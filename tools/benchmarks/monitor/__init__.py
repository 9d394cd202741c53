"""Bounded temporal properties on a long table of measurements, reading included."""

import random
from pathlib import Path

from benchmarks.harness import Bench

HERE = Path(__file__).parent
STATES = "state p\nstate q\nstate x: real\nstate y: real\n"
FORMULAS = {
    "responds": "always (p => eventually[0, {}] q)",
    "stays_low": "always (x > 0.5 => always[0, {}] y < 0.9)",
}


def write_table(path: Path, rows: int) -> None:
    """Noise, in which all three properties hold, so that no monitor can stop early."""
    draw = random.Random(1).random
    with path.open("w") as table:
        table.write("time,p,q,x,y,z\n")
        for time in range(rows):
            is_active = time < rows - 1001
            p = is_active and draw() < 0.3
            q = time % 10 == 0 or draw() < 0.2
            x = draw() if is_active else 0.0
            table.write(f"{time},{p:d},{q:d},{x:.4f},{0.89 * draw():.4f},{draw():.4f}\n")


def run(bench: Bench) -> None:
    rows = bench.scaled(1_000_000)
    table = bench.folder / "monitor.csv"
    write_table(table, rows)
    peer = bench.compile(HERE / "monitor.cpp")
    for name, window in (("responds", 10), ("responds", 1000), ("stays_low", 50)):
        formula = FORMULAS[name].format(window)
        properties = bench.folder / "monitor.ens"
        properties.write_text(f"{STATES}property {name}: {formula}\n")
        # Either program fails the benchmark by its exit status unless the property holds.
        ours, cpp = bench.race(
            [bench.ensue, "check", properties, "--trace", table], [peer, table, name, window]
        )
        bench.report(f"{formula}: Ensue / C++", ours.cpu, cpp.cpu, at_most=1.5)
