"""How a peer times its work, and tells bench/measure.lua."""

import time
import timeit
from collections.abc import Callable

SHORTEST_TURN = 0.002


def best_seconds(work: Callable[[], object], repeats: int = 7) -> float:
    """The best of `repeats` turns. Quick work is called many times in each turn."""
    start = time.perf_counter()
    work()
    calls = max(1, int(SHORTEST_TURN / (time.perf_counter() - start)))
    return min(timeit.repeat(work, number=calls, repeat=repeats)) / calls


def report(name: str, seconds: float) -> None:
    print(f"{name} {1e3 * seconds:.6f} ms", flush=True)


def report_tasks(tasks: dict[str, Callable[[], object]], repeats: int = 7) -> None:
    for name, work in tasks.items():
        report(name, best_seconds(work, repeats))
