"""Properties that quantify over time, in both languages, on a trace and on one ten times as long.

Every property holds, and the traces keep witnesses far away, so that a search from each time in
turn would be quadratic.
"""

import random
from pathlib import Path

from benchmarks.harness import Bench, Command

STATES = "state p\nstate q\nstate r\nstate s\nstate level: real\n"


def at(atom: str, interval: str, trace: str = "a") -> str:
    return f"holds(state({trace}, time({interval})), {atom}, true)"


# For each kind, the same claim in .ens and in .fm.
KINDS = {
    "response": (
        "forall T in time: p @ a @ T => exists U in time: U > T & r @ a @ U",
        f"forall([t:interval], implies({at('p', 't')}, exists([u:interval>t], {at('r', 'u')})))",
    ),
    "response with a deadline": (
        "forall T in time: p @ a @ T => exists U in time: U >= T & U <= T + 5000 & q @ a @ U",
        f"forall([t:interval], implies({at('p', 't')},"
        f" exists([u:interval>=t], and({at('q', 'u')}, begin(u) <= begin(t) + 5000))))",
    ),
    "chain of four times": (
        "not exists T in time: p @ a @ T & exists U in time: U > T & q @ a @ U"
        " & exists V in time: V > U & r @ a @ V & exists W in time: W > V & s @ a @ W",
        "not(exists([t:interval, u:interval>t, v:interval>u, w:interval>v],"
        f" and({at('p', 't')}, {at('q', 'u')}, {at('r', 'v')}, {at('s', 'w')})))",
    ),
    "never drops": (
        "forall T in time: forall U in time: T < U => level @ a @ T <= level @ a @ U",
        "forall([t:interval, u:interval>t, x:real, y:real],"
        f" implies(and({at('level(x)', 't')}, {at('level(y)', 'u')}), x <= y))",
    ),
    "never drops, from each value on": (
        "(always (forall V: level(V) => always level >= V)) @ a",
        f"forall([t:interval, x:real, u:interval>t], implies({at('level(x)', 't')},"
        f" exists([y:real>=x], {at('level(y)', 'u')})))",
    ),
    "response within a range": (
        "forall T in time: p @ a @ T => exists U in time: abs(U - T) < 5000 & q @ a @ U",
        f"forall([t:interval], implies({at('p', 't')},"
        f" exists([u:between(t, last_interval)], {at('r', 'u')})))",
    ),
    "a delay as the variable": (
        "forall T in time: p @ a @ T => exists D in 0..5000: q @ a @ (T + D)",
        f"forall([t:interval], implies({at('p', 't')},"
        " exists([d:between(0, 5000)], holds(state(a, begin(t) + d), q, true))))",
    ),
    "a limit on the rate": (
        "forall T, U in time: T < U => abs(level @ a @ U - level @ a @ T) <= 1.5 * (U - T)",
        "forall([t:interval, u:interval>t, x:real, y:real],"
        f" implies(and({at('level(x)', 't')}, {at('level(y)', 'u')}),"
        " abs(y - x) <= 1.5 * (begin(u) - begin(t))))",
    ),
    "never drops until": (
        "(always (forall V: level(V) => (level >= V until r))) @ a",
        f"forall([t:interval, x:real], implies({at('level(x)', 't')},"
        f" forall([u:interval>t, y:real], implies({at('level(y)', 'u')},"
        f" or(x <= y, {at('r', 'u')})))))",
    ),
    "two traces": (
        "forall T in time: level @ a @ T <= level @ b @ T",
        "forall([t:interval, x:real, y:real],"
        f" implies(and({at('level(x)', 't')}, {at('level(y)', 't', 'b')}), x <= y))",
    ),
    "sums of durations": (
        "forall T in time: sum(1 for U in time & U < T & p @ a @ U) <= T",
        "forall([t:interval],"
        f" sum([u:interval<t], case({at('p', 'u')}, end(u) - begin(u), 0)) <= begin(t))",
    ),
    "sums of fractions, from each time on": (
        "forall T in time: sum(0.1 for U in time & U >= T & p @ a @ U) <= last",
        f"forall([t:interval], sum([u:interval>=t], case({at('p', 'u')},"
        " (end(u) - begin(u)) / 10, 0)) <= end(last_interval))",
    ),
}


def write_trace(path: Path, rows: int, lead: float) -> None:
    """`p` changes at every step, `q` is rare, `r` comes last and `s` first."""
    draw = random.Random(1).random
    level = lead
    with path.open("w") as table:
        table.write("time,p,q,r,s,level\n")
        for time in range(rows):
            level += draw()
            p = time % 2 == 0 and time < rows - 1
            q = time % 4000 == 0 or time == rows - 1
            table.write(f"{time},{p:d},{q:d},{time == rows - 1:d},{time == 0:d},{level:.3f}\n")


def check(bench: Bench, properties: Path, names: str, rows: int) -> Command:
    traces = (f"--trace={name}={bench.folder / f'{name}-{rows}.csv'}" for name in names)
    return [bench.ensue, "check", properties, *traces]


def run(bench: Bench) -> None:
    sizes = (bench.scaled(1_000_000), bench.scaled(100_000))
    for rows in sizes:
        write_trace(bench.folder / f"a-{rows}.csv", rows, lead=0)
        write_trace(bench.folder / f"b-{rows}.csv", rows, lead=1)
    for kind, (ens, fm) in KINDS.items():
        names = "ab" if "@ b" in ens else "a"
        texts = {"ens": f"{STATES}property claim: {ens}\n", "fm": f"denotes(claim, {fm}).\n"}
        for ending, text in texts.items():
            properties = bench.folder / f"quantified.{ending}"
            properties.write_text(text)
            long, short = bench.race(*(check(bench, properties, names, rows) for rows in sizes))
            label = f"{kind}, .{ending}: {sizes[0]:,} / {sizes[1]:,} rows"
            bench.report(label, long.cpu, short.cpu, at_most=15)
