"""The three network models in Numba, as loops over compressed rows.

Takes the name of a model, a table of edges, a number of nodes and a number of steps, and prints a
few values of the last step.
"""

import sys
from typing import Any

import numba
import numpy as np

Array = Any


def compressed_rows(path: str, nodes: int) -> tuple[Array, Array]:
    """With each edge in both directions, and each row in order."""
    one, other = np.loadtxt(path, np.int64, delimiter=",", skiprows=1, unpack=True)
    keys = np.sort(np.concatenate((one * nodes + other, other * nodes + one)))
    return np.searchsorted(keys, np.arange(nodes + 1) * nodes), (keys % nodes).astype(np.int32)


def valence(first: Array, other: Array, steps: int) -> tuple[float, ...]:
    n = len(first) - 1
    groups = n // 100
    alpha_e, alpha_r, beta, eta, gamma, k, limit = 0.5, 0.9, 0.2, 0.8, 0.9, 1.5, 10.0
    theta, a_max, mu, lambda_ = 0.03 * groups, 0.5 * groups, 0.4 / groups, 0.4 / groups
    valences = np.array([1, -0.6, 0.5, -0.8])
    w = np.empty((4, n))
    for j in range(4):
        w[j] = (np.arange(n) * (j + 2) + j) % 7 / 20
    uv, a, e, ema, ems = np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n)
    diff, diff_a, out = np.zeros(n), np.zeros(n), np.zeros(4)
    active = np.zeros(n, np.bool_)
    baseline = current = 0.0
    for t in range(steps - 1):
        anger = min(max(baseline - current - theta, 0.0), a_max)
        for j in range(4):
            fires = t >= 30 * j and (t - 30 * j) % 130 < 40
            out[j] = valences[j] * (1 - 0.25 * j * anger / a_max) if fires else 0.0
        for g in range(groups):
            active[100 * g : 100 * g + 100] = (37 * g + 3 * t) % 1000 < 30
        for i in range(n):
            flow = flow_a = 0.0
            if active[i]:
                for edge in range(first[i], first[i + 1]):
                    j = other[edge]
                    if active[j]:
                        flow += eta * (uv[j] - uv[i])
                        flow_a += eta * (a[j] - a[i])
            diff[i] = beta * (1 - anger / a_max) * flow
            diff_a[i] = beta * flow_a
        baseline = current = 0.0
        for i in range(n):
            e[i] = alpha_e * e[i] + active[i]
            reward = w[0, i] * out[0] + w[1, i] * out[1] + w[2, i] * out[2] + w[3, i] * out[3]
            recovery = min(mu * anger * max(ema[i] - uv[i], 0.0), max(k * ema[i] - ems[i], 0.0))
            mark = lambda_ * anger * e[i]
            ems[i] = alpha_r * ems[i] + (1 - alpha_r) * recovery
            a[i] = min(a[i] + mark + diff_a[i], limit)
            uv[i] = min(max(uv[i] - mark + recovery + reward * e[i] + diff[i], -limit), limit)
            ema[i] = gamma * ema[i] + (1 - gamma) * uv[i]
            if ema[i] > 0:
                baseline += ema[i]
                current += uv[i]
    return baseline, current, uv[123], a[123]


def homophily(first: Array, other: Array, steps: int) -> tuple[float, ...]:
    n = len(first) - 1
    openness, bonding, alpha, tau, dt = 0.05, 0.5, 2.0, 0.1, 0.5
    opinion, following = np.arange(n) * 0.618034 % 1, np.empty(n)
    weight = np.full(len(other), 0.5)
    for _ in range(steps - 1):
        for i in range(n):
            own = opinion[i]
            impact = attention = 0.0
            for edge in range(first[i], first[i + 1]):
                w, heard = weight[edge], opinion[other[edge]]
                impact += w * heard
                attention += w
                weight[edge] = w + bonding * dt * alpha * w * (1 - w) * (tau - abs(heard - own))
            following[i] = own + openness * dt * (impact / attention - own) if attention else own
        opinion, following = following, opinion
    return opinion.max() - opinion.min(), weight.sum() / n, opinion[123]


def epidemic(first: Array, other: Array, steps: int) -> tuple[float, ...]:
    n = len(first) - 1
    transmission, recovery, waning, caution = 0.15, 0.1, 0.03, 0.05
    susceptible, ill, immune = 0, 1, 2
    np.random.seed(1)
    health, exposure = np.zeros(n, np.int8), np.zeros(n, np.int32)
    health[::20] = ill
    avoided = np.zeros(len(other), np.bool_)  # In the row of the one who is ill.
    for _ in range(steps - 1):
        for j in range(n):
            if health[j] == ill:
                for edge in range(first[j], first[j + 1]):
                    if not avoided[edge]:
                        exposure[other[edge]] += 1
                        avoided[edge] = np.random.random() < caution
        for i in range(n):
            if health[i] == susceptible:
                if exposure[i] > 0 and np.random.random() < 1 - (1 - transmission) ** exposure[i]:
                    health[i] = ill
            elif health[i] == ill:
                if np.random.random() < recovery:
                    health[i] = immune
                    avoided[first[i] : first[i + 1]] = False
            elif np.random.random() < waning:
                health[i] = susceptible
            exposure[i] = 0
    return (health == ill).sum(), (health == immune).sum()


MODELS = {
    "valence": (valence, "Baseline,Current,UV(123),a(123)"),
    "homophily": (homophily, "spread,cohesion,opinion(123)"),
    "epidemic": (epidemic, "number(ill),number(immune)"),
}

if __name__ == "__main__":
    simulate, header = MODELS[sys.argv[1]]
    rows = compressed_rows(sys.argv[2], int(sys.argv[3]))
    print(header)
    print(*numba.njit(cache=True)(simulate)(*rows, int(sys.argv[4])), sep=",")
