"""Every command and format at two sizes, to show that none grows faster than its job."""

from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import Bench, Command

HEBBIAN = "models/induced_feelings/hebbian.ens"
MOST_GROWTH = 15

# Gives the arguments of a command, for a size.
Case = Callable[[int], Command]


class Cases:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench

    def file(self, name: str, text: str) -> Path:
        path = self.bench.folder / name
        path.write_text(text)
        return path

    def long_run(self, ending: str) -> Case:
        return lambda steps: ["run", HEBBIAN, "--end", steps, "-o", self.trace(steps, ending)]

    def trace(self, steps: int, ending: str) -> Path:
        return self.bench.folder / f"hebbian-{steps}.{ending}"

    def check(self, ending: str) -> Case:
        text = "state feeling(term): real\nproperty bounded: always feeling(b) <= 1\n"
        model = self.file("bounded.ens", text)
        return lambda steps: ["check", model, "--trace", self.trace(steps, ending)]

    def diff(self, steps: int) -> Command:
        return ["diff", self.trace(steps, "csv"), self.trace(steps, "json")]

    def wide(self, atoms: int) -> Command:
        text = f"sort Cell = 1..{atoms}\ndefine level(C: Cell) = C / (1 + time)\n"
        return ["run", self.file(f"wide-{atoms}.ens", text), "-o", self.bench.folder / "wide.csv"]

    def chain(self, rules: int) -> Path:
        states = (f"state s{i}\n" for i in range(rules + 1))
        links = (f"rule r{i}: s{i} ->[0, 1, 1, 2] s{i + 1}\n" for i in range(rules))
        return self.file(f"chain-{rules}.ens", "".join([*states, *links, "initially: s0\n"]))

    def convert(self, rules: int) -> Command:
        links = (f"leadsto([], s{i}, s{i + 1}, efgh(0, 0, 1, 1)).\n" for i in range(rules))
        text = "".join(["end_time(20).\ncwa(_).\ninterval([], range(0, 1), s0).\n", *links])
        return ["convert", self.file(f"chain-{rules}.lt", text)]

    def near_miss(self, steps: int) -> Command:
        text = (
            'include "induced_feelings/hebbian.ens"\nstate noticed\n'
            "rule notice: feeling(b) > 0.5 ->[1, 3, 1, 1] noticed\n"
        )
        return ["run", self.file("near-miss.ens", text), "--end", steps, "--final"]

    def fit(self, steps: int) -> Command:
        data = self.file(
            f"observed-{steps}.csv",
            "time,feeling(b)\n" + "".join(f"{t},{t / steps / 2}\n" for t in range(0, steps, 10)),
        )
        return ["fit", HEBBIAN, "--end", steps, "--data", data, "--free", "beta", "--threads", 1]


def run(bench: Bench) -> None:
    cases = Cases(bench)
    table: list[tuple[str, int, Case]] = [
        ("run, steps drawn in the terminal", 50_000, lambda n: ["run", HEBBIAN, "--end", n]),
        *((f"run, steps to .{to}", 50_000, cases.long_run(to)) for to in ("csv", "json", "svg")),
        *((f"run, steps to .{to}", 50_000, cases.long_run(to)) for to in ("html", "tr")),
        *((f"check, steps in .{of}", 50_000, cases.check(of)) for of in ("csv", "json", "tr")),
        ("diff, steps", 50_000, cases.diff),
        ("run, columns of CSV", 5_000, cases.wide),
        ("run, rules", 10_000, lambda n: ["run", cases.chain(n), "--final"]),
        ("graph, rules", 10_000, lambda n: ["graph", cases.chain(n), "-o", "-"]),
        ("convert, rules", 1_000, cases.convert),
        ("run, steps with one random delay", 200_000, cases.near_miss),
        ("why, steps before it", 10**6, lambda n: ["why", HEBBIAN, "feeling(b)", "--end", n]),
        ("fit, steps observed", 5_000, cases.fit),
    ]
    for label, usual, case in table:
        size = bench.scaled(usual)
        small, large = bench.race(*([bench.ensue, *case(n)] for n in (size, 10 * size)))
        bench.report(
            f"{label}: {10 * size:,} / {size:,}", large.cpu, small.cpu, at_most=MOST_GROWTH
        )
