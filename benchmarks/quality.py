"""Score linkdisc against the links that authors made, each corpus with weights that were trained without it."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean

from kit import GOLD, KIT, LINKDISC, PROSE, command_line, locate, output, table, weights_for

import linkdisc

FIVE = ("obsidian-tasks", "silverbullet", "cncf-glossary-en", "mdn-de", "simplewiki")
MEANS = {"prose": PROSE, "five": FIVE, "gold": GOLD, "all": (*PROSE, *GOLD)}
PARTS = {
    "links": (GOLD, {"score.py": "ap prose_ap precision_at_half recall_at_half", "score.py --keep 0": "ap prose_ap"}),
    "places": (PROSE, {"situations.py": "place_ap", "situations.py --keep 0": "place_ap"}),
    "incoming": (
        (*PROSE, *GOLD),
        {
            "situations.py --incoming": "place_ap place_recall_at_half place_precision_at_half",
            "situations.py --keep 0": "place_ap",
        },
    ),
    "untitled": ((*PROSE, *FIVE), {"situations.py --untitled --keep 0": "place_ap"}),
    "related": (PROSE, {"situations.py --related": "map hit_at_3", "situations.py --related --keep 0": "map hit_at_3"}),
    "thinned": (GOLD, {"score.py --keep 0.1": "ap", "score.py --keep 0.01": "ap"}),
    "inside": (PROSE, {"linkdisc": "ap no_links untitled untitled_no_links new_page_ap related_map"}),
}
"""Each part's corpora, its runs, and the measures that are shown of each. Only `inside` needs no outside script."""


def score_inside(corpus: Path, weights: Path) -> dict[str, float]:
    """By `evaluate` and `simulate`, which take any folder or dump."""
    options = linkdisc.Options(weights=weights)
    result = linkdisc.evaluate(corpus, options=options)
    steps = linkdisc.simulate(corpus, keep=(1, 0), titles=[0], options=options).title_steps
    names = "ap", "no_links", "untitled", "untitled_no_links"
    return {name: step.systems["learned"]["ap"].mean for name, step in zip(names, steps, strict=True)} | {
        "new_page_ap": result.new_pages.whole_links.ap.value if result.new_pages else float("nan"),
        "related_map": result.related.map,
    }


def score(corpus: Path, run: str, weights: Path) -> dict[str, float]:
    if run == "linkdisc":
        return score_inside(corpus, weights)
    script, *flags = run.split()
    command = sys.executable, KIT / "bench" / script, corpus, *flags, "--command", LINKDISC
    return json.loads(output(*command, "--", "--weights", weights, "--jobs", 1))


def show(part: str, header: list[str], rows: dict[str, list[float]]) -> None:
    groups = {f"mean of {name}": group for name, group in MEANS.items() if set(group) <= set(rows)} or {"mean": rows}
    means = {name: map(mean, zip(*map(rows.get, group), strict=True)) for name, group in groups.items()}
    table([part, *header], ([name, *figures] for name, figures in (rows | means).items()))


def main() -> None:
    given = command_line(__doc__, PARTS).parse_args()
    parts = given.parts or ([part for part in PARTS if part != "inside"] if (KIT / "bench").is_dir() else ["inside"])
    corpora = {part: given.on or list(map(locate, PARTS[part][0])) for part in parts}
    wanted = {(c, run): weights_for(c, given.weights) for p in corpora for c in corpora[p] for run in PARTS[p][1]}
    with ThreadPoolExecutor(2) as pool:
        runs = {key: pool.submit(score, *key, weights) for key, weights in wanted.items()}
        for part, paths in corpora.items():
            columns = [(run, measure) for run, measures in PARTS[part][1].items() for measure in measures.split()]
            rows = {path.name: [runs[path, run].result()[measure] for run, measure in columns] for path in paths}
            show(part, [" ".join([measure, *run.split()[1:]]) for run, measure in columns], rows)


if __name__ == "__main__":
    main()
