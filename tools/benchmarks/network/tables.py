"""Writes the edge tables: five undirected edges a node, half of them inside groups of 100."""

import itertools
import random
from pathlib import Path

GROUP = 100
EDGES_OF_EACH_KIND = 250  # For one group.


def edge_table(folder: Path, groups: int) -> Path:
    """No pair comes twice."""
    path = folder / f"edges-{groups}.csv"
    if path.exists():
        return path
    generator = random.Random(groups)
    nodes = groups * GROUP
    pairs = list(itertools.combinations(range(GROUP), 2))
    # Less than half way round the ring, so that no edge can also be drawn from its other end.
    distances = range(GROUP, nodes // 2)
    draft = path.with_suffix(".part")
    with draft.open("w") as table:
        table.write("one,other\n")
        for first in range(0, nodes, GROUP):
            for one, other in generator.sample(pairs, EDGES_OF_EACH_KIND):
                table.write(f"{first + one},{first + other}\n")
            for pick in generator.sample(range(GROUP * len(distances)), EDGES_OF_EACH_KIND):
                one = first + pick % GROUP
                table.write(f"{one},{(one + distances[pick // GROUP]) % nodes}\n")
    return draft.rename(path)
