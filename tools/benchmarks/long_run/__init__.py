"""Small numeric models run for many steps, so that the latency of one step is all that counts."""

from pathlib import Path

from benchmarks.harness import Bench, Command, last_row, require_agreement

HERE = Path(__file__).parent
PAPER = "models/induced_feelings/hebbian.ens"
SETTINGS = ["omega2=0.8", "omega1_start=0.5", "pulse=300", "period=500"]
HEBBIAN = [PAPER, *(word for setting in SETTINGS for word in ("--set", setting))]
OTHERS = {"logistic": "exp", "thermostat": "branches and time", "ring": "a sort of 8"}


def last_step(bench: Bench, model: Command, steps: int, *options: str) -> Command:
    return [bench.ensue, "run", *model, "--end", steps, "--final", "-o", "-", *options]


def race_cpp(bench: Bench, label: str, model: Command, peer: Path) -> None:
    steps = bench.scaled(100_000_000)
    ours, cpp = bench.race(last_step(bench, model, steps), [peer, steps])
    require_agreement(last_row(ours.output), last_row(cpp.output))
    bench.report(f"{label}, {steps:,} steps: Ensue / C++", ours.cpu, cpp.cpu, at_most=1.25)


def race_numba(bench: Bench) -> None:
    steps = bench.scaled(10_000_000)
    peer: Command = [bench.python, HERE / "hebbian_numba.py", steps]
    ours, numba = bench.race(last_step(bench, HEBBIAN, steps), peer)
    require_agreement(last_row(ours.output), last_row(numba.output))
    bench.report(f"hebbian, {steps:,} steps: Numba / Ensue", numba.cpu, ours.cpu, at_least=8)


def race_events(bench: Bench, peer: Path) -> None:
    steps = bench.scaled(10_000_000)
    long, short, cpp = bench.race(
        last_step(bench, HEBBIAN, steps, "--engine", "events"),
        last_step(bench, HEBBIAN, max(steps // 10, 1), "--engine", "events"),
        [peer, steps],
    )
    require_agreement(last_row(long.output), last_row(cpp.output))
    bench.report(f"hebbian, {steps:,} steps: event engine / C++", long.cpu, cpp.cpu, at_most=150)
    bench.report("event engine: time / that of a tenth the steps", long.cpu, short.cpu, at_most=12)
    label = "event engine: memory / that of a tenth the steps"
    bench.report(label, long.memory, short.memory, at_most=1.1, unit="MB")


def race_small_run(bench: Bench, peer: Path) -> None:
    table = bench.folder / "hebbian.csv"
    ours, cpp = bench.race([bench.ensue, "run", PAPER, "-o", table], [peer, 10_000_000])
    bench.report(
        "the paper's 6,000 steps to CSV / C++ on 10,000,000", ours.cpu, cpp.cpu, at_most=1 / 3
    )


def run(bench: Bench) -> None:
    peer = bench.compile(HERE / "hebbian.cpp")
    race_cpp(bench, "hebbian", HEBBIAN, peer)
    for name, feature in OTHERS.items():
        model = [HERE / f"{name}.ens"]
        race_cpp(bench, f"{name} ({feature})", model, bench.compile(HERE / f"{name}.cpp"))
    race_numba(bench)
    race_events(bench, peer)
    race_small_run(bench, peer)
