"""Times the eigensolver beside SciPy and Spectra, and checks its values against theirs.

    python compare.py awkward
    python compare.py elements --nodes 30000 300000

A peer is stopped once it has taken `--patience` times as long as ours. The exit status is 1 if any
of our answers is wrong or not converged.
"""

import argparse
import math
import sys
from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
import solvers
from problems import AWKWARD, Array, Problem, surface, volume
from solvers import Solver, as_matrix, library, ours, timed


def agree(values: Array, truth: Array) -> bool:
    return bool(np.allclose(values, truth, rtol=2e-6, atol=1e-9 * abs(truth[-1])))


def compare(name: str, problem: Problem, peers: list[Solver], patience: float) -> float:
    """Prints a row, and returns our speed-up over the fastest peer that is right, or NaN."""
    answer = timed(ours, problem, 600)
    if answer is None or not answer.converged:
        print(f"{name}: not converged")
        return math.nan
    right = problem.truth is None or agree(answer.values, problem.truth)
    checked = problem.truth is not None
    limit = max(patience * answer.seconds, 2)
    best, notes = limit, []
    for peer in peers:
        theirs = timed(peer, as_matrix(problem), limit)
        if theirs is None:
            notes.append(f"{peer.__name__} over {limit:.1f}")
            continue
        same = agree(theirs.values, answer.values)
        # Ritz values lie above the true ones, so a lower one shows that we skipped a value.
        right &= same or problem.truth is not None or theirs.values.sum() > answer.values.sum()
        checked |= same
        best = min(best, theirs.seconds) if same else best
        notes.append(f"{peer.__name__} {theirs.seconds:.3f}{'' if same else ' (wrong)'}")
    verdict = "WRONG" if not right else "right" if checked else "unchecked"
    speed_up = f"{'over ' if best == limit else ''}{best / answer.seconds:.1f}x"
    print(
        f"{name}: {answer.seconds:.3f} s, {answer.how}, {verdict}, {speed_up};", *notes, flush=True
    )
    return best / answer.seconds if right else math.nan


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["awkward", "elements"])
    parser.add_argument("--nodes", type=int, nargs="+", default=[30_000])
    parser.add_argument("--only", default="", help="a part of the names of the cases to run")
    parser.add_argument("--patience", type=float, default=5)
    arguments = parser.parse_args()
    library("ours")
    cases: dict[str, Callable[[], Problem]] = AWKWARD
    peers: list[Solver] = [solvers.scipy_shift_invert, solvers.scipy_lanczos]
    if arguments.table == "elements":
        library("spectra")
        peers[1] = solvers.spectra_shift_invert
        cases = {
            f"{shape.__name__}, {n} nodes, {k} pairs": partial(shape, n, k)
            for shape, n, k in product([surface, volume], arguments.nodes, [30, 100])
        }
    cases = {name: make for name, make in cases.items() if arguments.only in name}
    ratios = [compare(name, make(), peers, arguments.patience) for name, make in cases.items()]
    print(f"geometric mean: at least {np.exp(np.mean(np.log(ratios))):.2f}x")
    return int(np.isnan(ratios).any())


if __name__ == "__main__":
    sys.exit(main())
