"""The tables of docs/accuracy.md, from `terec evaluate`: python -m benchmarks.accuracy DATA_DIR [TABLE...]

Each table is printed, and written into the page between its two comments.
"""

import json
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from streams.processes import TEREC

PAGE = Path(__file__).parents[1] / "docs" / "accuracy.md"
WITH_TEXT = "congress-2020-text"
PLAIN = ("congress-2020", "congress-timelines", "stocknet", "movietweetings", "movielens-small")
Rows = list[list[str]]


@cache
def evaluate(data: Path, stream: str, models: str, *options: str) -> Any:
    (file,) = data.glob(f"{stream}.*")
    chosen = [f"--model={model}" for model in models.split()]
    return json.loads(subprocess.check_output([*TEREC, "evaluate", file, "--json", *chosen, *options]))


def figure(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}".removeprefix("0")


def blend(data: Path) -> Rows:
    rows = [["Stream", "Recall@10", "Best baseline", "Lead", "Repeats", "New items", "Published", "Of fresh"]]
    for stream in (WITH_TEXT, *PLAIN):
        words = "words" if stream == WITH_TEXT else ""
        found = evaluate(data, stream, f"blend popular most-recent most-frequent bll {words}", "--published")
        results = {(result["model"], result["lists"]): result for result in found["results"]}
        fresh, published, lead = results["blend", "fresh"], results["blend", "published"], found["lead"]
        rows.append(
            [
                stream,
                f"**{figure(fresh['recall'])}** ± {figure(fresh['margin'])}",
                f"{figure(results[lead['baseline'], 'fresh']['recall'])} {lead['baseline']}",
                f"{figure(lead['difference'])} ± {figure(lead['margin'])}",
                *map(figure, (fresh["recall_repeat"], fresh["recall_new"])),
                # A published list is made before its draft exists.
                *(
                    ["", ""]
                    if words
                    else [figure(published["recall"]), f"{published['recall'] / fresh['recall']:.1%}"]
                ),
            ]
        )
    return rows


def new(data: Path) -> Rows:
    rows, ratios = [["Stream", "blend", "trending", "popular", "blend ÷ trending", "blend ÷ popular"]], []
    for stream in (WITH_TEXT, *PLAIN):
        results = evaluate(data, stream, "blend trending popular", "--new")["results"]
        ours, *others = (result["recall"] for result in results if result["lists"] == "fresh")
        ratios.append([ours / other for other in others])
        rows.append([stream, *map(figure, (ours, *others)), *(f"{ratio:.2f}" for ratio in ratios[-1])])
    for name, part in ("Geometric mean", ratios), ("The same without text", ratios[1:]):
        means = (f"**{geometric_mean(column):.2f}**" for column in zip(*part, strict=True))
        rows.append([name, "", "", "", *means])
    return rows


def drafts(data: Path) -> Rows:
    results = evaluate(data, WITH_TEXT, "blend words")["results"]
    draft = {"fresh": "whole", "half-typed": "first half"}
    return [["Model", "Draft", "Recall@10", "Repeats", "New items"]] + [
        [
            one["model"],
            draft[one["lists"]],
            *(figure(one[name]) for name in ("recall", "recall_repeat", "recall_new")),
        ]
        for one in results
    ]


def models(data: Path) -> Rows:
    return _side_by_side(data, "terec itcam ttcam w-itcam w-ttcam trending")


def baselines(data: Path) -> Rows:
    return _side_by_side(data, "popular most-recent most-frequent bll wrmf rmfx")


def _side_by_side(data: Path, names: str) -> Rows:
    return [["Stream", *names.split()]] + [
        [stream, *(figure(result["recall"]) for result in evaluate(data, stream, names)["results"])]
        for stream in PLAIN
    ]


def markdown(rows: Rows) -> str:
    heading, *body = rows
    return "".join(f"| {' | '.join(row)} |\n" for row in (heading, ["---"] * len(heading), *body))


def write_table(name: str, table: str) -> None:
    print(table, flush=True)
    between = rf"(?<=<!-- {name} -->\n)[^<]*(?=<!-- end -->)"
    page, found = re.subn(between, f"\n{table}\n", PAGE.read_text("utf-8"), count=1)
    if not found:
        sys.exit(f"{PAGE} has no place for this table: add the lines <!-- {name} --> and <!-- end -->.")
    PAGE.write_text(page, "utf-8")


def main(data: str, *wanted: str) -> None:
    tables = {table.__name__: table for table in (blend, new, drafts, models, baselines)}
    for name in wanted or tables:
        write_table(name, markdown(tables[name](Path(data))))


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
