"""Old models on the event engine, writing a .tr file, and how their cost grows with their size."""

from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import Bench, Command

HERE = Path(__file__).parent
PEER = HERE.parent / "long_run" / "hebbian.cpp"
# Five hundred times as fast as the original, as shares of the peer's time for ten million steps.
TARGETS = {"tests/leadsto/conformance/market.lt": 0.4, "tests/leadsto/paper/lp-hebbian.lt": 0.85}
# Tables that outgrow the processor's caches are slower for each entry.
SLACK = 1.5

# Gives the model and its options for a number of agents and a length.
Workload = Callable[[Bench, int, int], Command]


def sized(name: str) -> Workload:
    def model(_bench: Bench, agents: int, length: int) -> Command:
        return [HERE / name, "--set", f"agents={agents}", "--set", f"length={length}"]

    return model


def ground_rules(bench: Bench, agents: int, length: int) -> Command:
    """A ring of relays with a rule each, as an editor writes them. One in fifty holds a token."""
    lines = [f"end_time({length}).", "cwa(_)."]
    for relay in range(agents):
        own, following = f"r{relay}", f"r{(relay + 1) % agents}"
        if relay % 50 == 0:
            lines.append(f"interval([], range(0, 1), token({own})).")
        antecedent = f"and(token({own}), not(jammed({following})))"
        lines.append(f"leadsto([], {antecedent}, token({following}), efgh(0, 0, 1, 1)).")
    path = bench.folder / f"relays-{agents}-{length}.lt"
    path.write_text("\n".join(lines) + "\n")
    return [path]


WORKLOADS: list[tuple[str, Workload, int, int]] = [
    ("many agents, few changes", sized("rumour.lt"), 10_000, 2_000),
    ("long delays, large g", sized("seasons.lt"), 200, 200_000),
    ("hundreds of ground rules", ground_rules, 500, 10_000),
]


def race_original(bench: Bench) -> None:
    trace = bench.folder / "leadsto.tr"
    runs: list[Command] = [[bench.ensue, "run", model, "-o", trace] for model in TARGETS]
    cpp, *ours = bench.race([bench.compile(PEER), 10_000_000], *runs)
    for (model, target), timing in zip(TARGETS.items(), ours, strict=True):
        label = f"{Path(model).name} to .tr / C++ on 10,000,000 steps"
        bench.report(label, timing.cpu, cpp.cpu, at_most=target)


def firings_in(trace: Path) -> int:
    """Each range in which an atom is true stands for at least one."""
    with trace.open() as lines:
        return sum(line.count(", true)") for line in lines)


def race_growth(bench: Bench, name: str, workload: Workload, agents: int, length: int) -> None:
    agents, length = bench.scaled(agents), bench.scaled(length)
    sizes = {"": (agents, length), "length": (agents, length * 10), "agents": (agents * 10, length)}
    traces = [bench.folder / f"leadsto-{number}.tr" for number in range(len(sizes))]
    runs: list[Command] = [
        [bench.ensue, "run", *workload(bench, *size), "-o", trace]
        for size, trace in zip(sizes.values(), traces, strict=True)
    ]
    timings = bench.race(*runs)
    base, firings = timings[0], firings_in(traces[0])
    print(f"  {name}: {agents:,} agents, length {length:,}, {firings:,} firings")
    for grown, timing, trace in list(zip(sizes, timings, traces, strict=True))[1:]:
        growth = firings_in(trace) / firings
        label = f"  ten times the {grown}, {growth:.1f} times the firings"
        bench.report(f"{label}: time", timing.cpu, base.cpu, at_most=growth * SLACK)
        bench.report(f"{label}: memory", timing.memory, base.memory, at_most=growth, unit="MB")


def run(bench: Bench) -> None:
    race_original(bench)
    for workload in WORKLOADS:
        race_growth(bench, *workload)
