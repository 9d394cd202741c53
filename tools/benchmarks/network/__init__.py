"""Models on 100,000 nodes and 500,000 edges, beside tuned C++ and Numba.

The time of a loop is that of a whole run less that of a run of one step, which loads and compiles.
"""

import math
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import Bench, BenchError, Command, Timing, last_row, require_agreement
from benchmarks.network.tables import GROUP, edge_table

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Network:
    name: str
    path: str | Path
    settings: str  # With holes for the size and the table.
    recorded: str
    steps: int
    step: float = 1
    is_random: bool = False


COMMUNITY = "people={nodes} ties={table} neighbours=0"
VALENCE = Network(
    "valence",
    HERE / "valence.ens",
    "groups={groups} edges={table}",
    "Baseline Current UV(123) a(123)",
    steps=1000,
)
HOMOPHILY = Network(
    "homophily", "models/lib/homophily.ens", COMMUNITY, "spread cohesion opinion(123)", 200, 0.5
)
EPIDEMIC = Network("epidemic", "models/lib/epidemic.ens", COMMUNITY, "number", 500, is_random=True)


class Race:
    """One model at one size."""

    def __init__(self, bench: Bench, network: Network, groups: int) -> None:
        self.bench = bench
        self.network = network
        self.groups = groups
        self.nodes = groups * GROUP
        self.table = edge_table(bench.folder, groups)

    def ensue(self, steps: int, threads: int = 1) -> Command:
        network = self.network
        command: list[str | Path | int] = [self.bench.ensue, "run", network.path]
        for setting in network.settings.split():
            filled = setting.format(groups=self.groups, nodes=self.nodes, table=self.table)
            command += ["--set", filled]
        for pattern in network.recorded.split():
            command += ["--record", pattern]
        command += ["--end", str(steps * network.step), "--threads", threads]
        return [*command, "--engine", "native", "--final", "-o", "-"]

    def peer(self, program: Command, steps: int) -> Command:
        return [*program, self.table, self.nodes, steps]

    def check(self, ours: Timing, peer: Timing) -> None:
        found, expected = last_row(ours.output), last_row(peer.output)
        if not self.network.is_random:
            require_agreement(found, expected)
            return
        # Counts of people, under different draws: allow several standard deviations.
        for name, count in expected.items():
            if abs(found[name] - count) > 3 * math.sqrt(self.nodes):
                raise BenchError(f"{name} is {found[name]} here, but {count} in the peer")


def race_peers(race: Race) -> None:
    bench, name, steps = race.bench, race.network.name, race.network.steps
    cpp_peer = [bench.compile(HERE / f"{name}.cpp")]
    numba_peer: Command = [bench.python, HERE / "peers_numba.py", name]
    ours, our_start, cpp, cpp_start, numba, numba_start, two, two_start = bench.race(
        *(race.ensue(length) for length in (steps, 1)),
        *(race.peer(peer, length) for peer in (cpp_peer, numba_peer) for length in (steps, 1)),
        *(race.ensue(length, threads=2) for length in (steps, 1)),
    )
    race.check(ours, cpp)
    race.check(ours, numba)
    if two.output != ours.output:
        raise BenchError(f"{name} gives other results on two threads than on one")
    loop = ours.cpu - our_start.cpu
    bench.report(f"{name}, loop: Ensue / C++", loop, cpp.cpu - cpp_start.cpu, at_most=2)
    bench.report(f"{name}, loop: Numba / Ensue", numba.cpu - numba_start.cpu, loop, at_least=3)
    bench.report(f"{name}, whole: Numba / Ensue", numba.cpu, ours.cpu, at_least=4)
    bench.report(f"{name}, memory: Ensue / Numba", ours.memory, numba.memory, at_most=1, unit="MB")
    bench.report(
        f"{name}, loop by the clock: one thread / two",
        ours.wall - our_start.wall,
        two.wall - two_start.wall,
        at_least=1.3,
    )


def race_sizes(small: Race, large: Race) -> None:
    bench, steps = small.bench, small.network.steps
    cpp_peer = [bench.compile(HERE / f"{small.network.name}.cpp")]
    few, many, cpp_few, cpp_many = bench.race(
        *(race.ensue(steps) for race in (small, large)),
        *(race.peer(cpp_peer, steps) for race in (small, large)),
    )
    large.check(many, cpp_many)
    label = f"{small.network.name}, {large.nodes:,} nodes / {small.nodes:,}"
    bench.report(f"{label}: whole", many.cpu, few.cpu, at_most=13)
    # The small one fits in the processor's cache and the large one does not, for any program.
    bench.report(f"{label}: whole, in C++", cpp_many.cpu, cpp_few.cpu)
    bench.report(f"{label}: memory", many.memory, few.memory, at_most=11, unit="MB")


def run(bench: Bench) -> None:
    groups = max(bench.scaled(1000), 10)
    for network in (VALENCE, HOMOPHILY, EPIDEMIC):
        race = Race(bench, network, groups)
        race_peers(race)
        race_sizes(race, Race(bench, network, 10 * groups))
