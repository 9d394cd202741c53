"""hebbian.ens in Numba, with runs in the inner loop so that it is vectorised.

The arguments are STEPS and FILE. It saves an array, which is far quicker than writing text.
"""

import sys
from typing import Any

import numba
import numpy as np

Array = Any
BLOCK = 200


def simulate(steps: int, betas: Array, gammas: Array, etas: Array) -> Array:
    zeta, omega2 = 0.0005, 0.8
    measures = np.empty((4, len(betas)))
    for first in range(0, len(betas), BLOCK):
        part = slice(first, first + BLOCK)
        beta, gamma, eta = betas[part].copy(), gammas[part].copy(), etas[part].copy()
        preparation, srs_b, feeling = np.zeros(BLOCK), np.zeros(BLOCK), np.zeros(BLOCK)
        omega1, top = np.full(BLOCK, 0.5), np.full(BLOCK, 0.5)
        sensor = srs_w = 0.0
        for t in range(steps - 1):
            for i in range(BLOCK):
                w, p, f = omega1[i], preparation[i], feeling[i]
                either = 1 - (1 - w * srs_w) * (1 - omega2 * f)
                h = beta[i] * either + (1 - beta[i]) * w * omega2 * srs_w * f
                w += eta[i] * srs_w * p * (1 - w) - zeta * w
                omega1[i] = w
                top[i] = max(top[i], w)
                feeling[i] = srs_b[i]
                srs_b[i] = p
                preparation[i] = p + gamma[i] * (h - p)
            srs_w = sensor
            sensor = 0.6 if t % 500 < 300 else 0.0
        measures[0, part], measures[1, part] = preparation, feeling
        measures[2, part], measures[3, part] = omega1, top
    return measures


if __name__ == "__main__":
    hundredths = np.arange(1, 101) / 100
    grid = np.meshgrid(hundredths, hundredths, np.arange(1, 11) / 200, indexing="ij")
    table = numba.njit(cache=True)(simulate)(int(sys.argv[1]), *(axis.ravel() for axis in grid))
    np.save(sys.argv[2], table)
    print("last_preparation,last_feeling,last_omega1,top_omega1")
    print(*table.mean(axis=1), sep=",")
