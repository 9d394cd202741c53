"""hebbian.ens in JAX, in blocks of runs that stay in the cache.

The arguments are STEPS and FILE. It saves an array, which is far quicker than writing text.
"""

import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

BLOCK = 1000
Arrays = tuple[jax.Array, ...]


def simulate(steps: int, point: jax.Array) -> jax.Array:
    beta, gamma, eta = point
    zeta, omega2 = 0.0005, 0.8

    def step(t: jax.Array, state: Arrays) -> Arrays:
        p, srs_b, f, w, top = state
        srs_w = jnp.where((t >= 2) & ((t - 2) % 500 < 300), 0.6, 0.0)
        h = beta * (1 - (1 - w * srs_w) * (1 - omega2 * f)) + (1 - beta) * w * omega2 * srs_w * f
        learnt = w + (eta * srs_w * p * (1 - w) - zeta * w)
        return p + gamma * (h - p), p, srs_b, learnt, jnp.maximum(top, learnt)

    zeros, halves = jnp.zeros(BLOCK), jnp.full(BLOCK, 0.5)
    p, _, f, w, top = jax.lax.fori_loop(0, steps - 1, step, (zeros, zeros, zeros, halves, halves))
    return jnp.stack([p, f, w, top])


if __name__ == "__main__":
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_compilation_cache_dir", str(Path(sys.argv[2]).with_name("jax")))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    hundredths = np.arange(1, 101) / 100
    grid = np.array(np.meshgrid(hundredths, hundredths, np.arange(1, 11) / 200, indexing="ij"))
    blocks = grid.reshape(3, -1, BLOCK).swapaxes(0, 1)
    sweep = jax.jit(lambda points: jax.lax.map(lambda p: simulate(int(sys.argv[1]), p), points))
    table = np.asarray(sweep(blocks)).swapaxes(0, 1).reshape(4, -1)
    np.save(sys.argv[2], table)
    print("last_preparation,last_feeling,last_omega1,top_omega1")
    print(*table.mean(axis=1), sep=",")
