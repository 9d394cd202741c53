"""LP1 to LP6 of the induced-feelings paper in Numba. Prints the last of argv[1] steps."""

import sys

import numba


def simulate(steps: int) -> tuple[float, float, float]:
    beta, gamma, eta, zeta, omega2 = 0.9, 0.3, 0.01, 0.0005, 0.8
    sensor = srs_w = preparation = srs_b = feeling = 0.0
    omega1 = 0.5
    for t in range(steps - 1):
        either = 1 - (1 - omega1 * srs_w) * (1 - omega2 * feeling)
        h = beta * either + (1 - beta) * omega1 * omega2 * srs_w * feeling
        omega1 += eta * srs_w * preparation * (1 - omega1) - zeta * omega1
        feeling = srs_b
        srs_b = preparation
        preparation += gamma * (h - preparation)
        srs_w = sensor
        sensor = 0.6 if t % 500 < 300 else 0.0
    return preparation, feeling, omega1


if __name__ == "__main__":
    print('preparation(b),feeling(b),"has_connection_strength(srs(w),preparation(b))"')
    print(*numba.njit(cache=True)(simulate)(int(sys.argv[1])), sep=",")
