"""Score `linkdisc suggest` from outside, on each gold corpus with weights that were trained without it."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from statistics import mean

from kit import GOLD, KIT, LINKDISC, data, output, table, weights_without

KEEPS = (1, 0.1, 0.01, 0)


def score(corpus: str, keep: float) -> dict[str, float]:
    command = sys.executable, KIT / "bench" / "score.py", data("gold", corpus), "--keep", keep, "--command", LINKDISC
    return json.loads(output(*command, "--", "--weights", weights_without(corpus), "--jobs", 1))


def main() -> None:
    for corpus in GOLD:
        data("gold", corpus)
    with ThreadPoolExecutor(2) as pool:
        runs = {run: pool.submit(score, *run) for run in product(GOLD, KEEPS)}
    for measure in ("ap", "prose_ap", "precision_at_half", "recall_at_half", "recall_at_p90"):
        rows = [[corpus, *(runs[corpus, keep].result()[measure] for keep in KEEPS)] for corpus in GOLD]
        means = map(mean, list(zip(*rows, strict=True))[1:])
        table([measure, *(f"keep {keep}" for keep in KEEPS)], [*rows, ["mean", *means]])


if __name__ == "__main__":
    main()
