"""Results as people read them, in the terminal and in the report."""

from collections.abc import Iterable

from rich.table import Column

from streams.evaluation.results import AnyEvaluation, HoldoutResult, StreamEvaluation, StreamResult
from streams.logs import printable
from streams.terminal import number_column, print_table

Table = dict[str, list[str]]
"""Columns by heading. The first names the runs."""


def print_results(found: AnyEvaluation) -> None:
    print(printable(f"{found.file}: {found.events:,} events, {found.users:,} users, {found.items:,} items."))
    print(method(found), end="\n\n")
    first, *others = columns = table(found)
    print_table([Column(first), *map(number_column, others)], zip(*columns.values(), strict=True))
    if conclusion := verdict(found):
        print(f"\n{conclusion}")


def table(found: AnyEvaluation) -> Table:
    results, k = found.results, found.k
    columns = {"Model": [name(result) for result in results]}
    if isinstance(found, StreamEvaluation):
        columns[f"Recall@{k}"] = _figures(result.recall for result in found.results)
        columns["95% ±"] = _figures(result.margin for result in results)
        if 0 < found.repeats < 1:
            columns["Repeats"] = _figures(result.recall_repeat for result in found.results)
            columns["New items"] = _figures(result.recall_new for result in found.results)
    else:
        columns[f"NDCG@{k}"] = _figures(result.ndcg for result in found.results)
        columns["95% ±"] = _figures(result.margin for result in results)
        columns[f"Precision@{k}"] = _figures(result.precision for result in found.results)
        columns[f"F1@{k}"] = _figures(result.f1 for result in found.results)
    if isinstance(results[0].seconds, float):
        heading = "Seconds" if isinstance(found, StreamEvaluation) else "Seconds to train"
        columns[heading] = [f"{result.seconds:.2f}" for result in results]
    return columns


def name(result: StreamResult | HoldoutResult) -> str:
    kind = result.lists if isinstance(result, StreamResult) and result.lists != "fresh" else None
    return ", ".join(part for part in (result.model, kind, result.setting) if isinstance(part, str))


def method(found: AnyEvaluation) -> str:
    if not isinstance(found, StreamEvaluation):
        return f"Each of {found.folds} folds hides its share of every user's events in every interval."
    which = "are new to their user" if found.new else f"{found.repeats:.0%} repeats"
    scored = f"{found.scored:,} events after the first fifth"
    return (
        f"Scored: the {scored} that {which}." if found.new else f"Scored: the {scored}, {which}."
    ) + f" At most {found.ceiling:.3f} can be found."


def verdict(found: AnyEvaluation) -> str | None:
    if not isinstance(found, StreamEvaluation) or not (lead := found.lead):
        return None
    margin = "" if lead.margin is None else f" ± {lead.margin:.4f}"
    if abs(lead.difference) <= (lead.margin or 0):
        standing = "cannot be told apart from"
    else:
        standing = "is ahead of" if lead.difference > 0 else "is behind"
    return f"{lead.model} {standing} the best baseline, {lead.baseline}: {lead.difference:+.4f}{margin}."


def _figures(values: Iterable[float | None]) -> list[str]:
    return ["-" if value is None else f"{value:.4f}" for value in values]
