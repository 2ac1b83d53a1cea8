"""Time dlref beside its peers, and print Markdown tables. Compare ratios within one run only."""

import argparse
import importlib
import os
import statistics
from collections.abc import Iterable

import cv2
from threadpoolctl import threadpool_info, threadpool_limits

from tools.bench.peers import TORCH
from tools.bench.timing import Case, measure

SUITES = {
    "windowed": "windowed.tuned",
    "untuned": "windowed.other_shapes",
    "operations": "operations.cases",
    "quantized": "operations.quantized",
    "network": "interfaces.network",
    "interfaces": "interfaces.cases",
}


def report(cases: Iterable[Case], only: str, threads: int) -> None:
    """One row for each case, against the fastest peer of each kind."""
    print("| Work | dlref, ms | Python-level peer, ms | Speed-up | Compiled peer, ms | Slow-down |")
    print("|:--|--:|--:|--:|--:|--:|")
    speed_ups: list[float] = []
    slow_downs: list[float] = []
    for case in (case for case in cases if only in case.name):
        times = measure(case, settle=0.1 * (threads > 1))
        row = [case.name, _milliseconds(times["dlref"])]
        for peers, ratios, power in (case.python, speed_ups, 1), (case.compiled, slow_downs, -1):
            if not peers:
                row += ["", ""]
                continue
            fastest = min(peers, key=times.__getitem__)
            ratios.append((times[fastest] / times["dlref"]) ** power)
            row += [f"{fastest} {_milliseconds(times[fastest])}", f"{ratios[-1]:.1f}"]
        print("| " + " | ".join(row) + " |", flush=True)
    if len(speed_ups) > 1 and len(slow_downs) > 1:
        means = map(statistics.geometric_mean, (speed_ups, slow_downs))
        print("| **Geometric mean** | | | **{:.1f}** | | **{:.1f}** |".format(*means))


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.3g}" if seconds < 1 else f"{seconds * 1000:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.bench", description=__doc__)
    parser.add_argument("--suite", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--threads", nargs="+", type=int, default=sorted({1, os.cpu_count() or 1}))
    parser.add_argument("--only", default="", help="run the cases whose name holds this text")
    options = parser.parse_args()
    blas = {f"{i['internal_api']} {i.get('architecture', '')}" for i in threadpool_info()}
    print("Thread pools:", ", ".join(sorted(blas)))
    for threads in options.threads:
        cv2.setNumThreads(threads)
        if TORCH:
            TORCH.set_num_threads(threads)
        for suite in options.suite:
            module, name = SUITES[suite].split(".")
            cases = getattr(importlib.import_module(f"tools.bench.{module}"), name)
            print(f"\n## {cases.__doc__}, {threads} thread{'s' * (threads > 1)}\n")
            with threadpool_limits(threads):
                report(cases(threads), options.only, threads)


if __name__ == "__main__":
    main()
