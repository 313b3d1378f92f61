"""TCAM's speed beside its peers: EM against implicit's BPR, and exact top 10 against a numpy scan.

    python -m benchmarks.tcam [DATA]

On a generated stream with 69,908 items, and on congress-timelines if DATA, the folder of streams, is given.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
from pathlib import Path

import numpy as np
from implicit.cpu.bpr import BayesianPersonalizedRanking
from scipy.sparse import csr_matrix

from benchmarks.timing import best_seconds
from models.numbering import number
from models.planted import plant
from models.tcam.cuboid import Cells
from models.tcam.fitting import label_cells
from models.tcam.installing import serving_of
from models.tcam.job import RefitJob
from models.tcam.query import NOW, ask
from models.tcam.settings import TcamSettings, Variant
from models.tcam.themes import Themes
from models.tcam.threshold import top_items
from streams.reading.files import read_file
from streams.reading.settings import FileSettings

ITEMS = 69_908
ITERATIONS = 10
QUERIES = 200
SETTINGS = TcamSettings()


def generated_cells() -> Cells:
    posts = plant(posts=700_000, users=50_000, items=110_000, bursts=40, days=120, text=False).posts
    cells = label_cells(posts, SETTINGS.interval).cells
    return cells.take(np.flatnonzero(number(cells.item)[0] < ITEMS))


def em_nanoseconds(cells: Cells, threads: int) -> float:
    fit = RefitJob(cells, TcamSettings(fit_threads=threads, fit_iterations=5), Variant.TTCAM, 0).fit()
    return 1e9 * best_seconds(lambda: fit.iterate(ITERATIONS)) / ITERATIONS / cells.size


def bpr_nanoseconds(cells: Cells) -> float:
    """BPR has no intervals, so it gets fewer cells: one for each user and item."""
    matrix = csr_matrix((cells.uses, (number(cells.user)[0], number(cells.item)[0])))
    model = BayesianPersonalizedRanking(factors=100, iterations=ITERATIONS, num_threads=1, random_state=0)
    return (
        1e9 * best_seconds(lambda: model.fit(matrix, show_progress=False), 2) / ITERATIONS / int(matrix.nnz)
    )


def report_fitting(name: str, cells: Cells) -> None:
    peer, one, two = bpr_nanoseconds(cells), em_nanoseconds(cells, 1), em_nanoseconds(cells, 2)
    print(f"{name}, {cells.size:,} cells, ns per cell and iteration at K = 100")
    print(f"  implicit's BPR {peer:.0f}; TTCAM {one:.1f} ({peer / one:.1f}x)")
    print(f"  TTCAM on two threads {two:.1f} ({one / two:.2f}x more)")


def dense_table(themes: Themes) -> np.ndarray:
    """[theme, item]"""
    table = np.outer(themes.smoothing, themes.popularity)
    table[themes.entry_theme, themes.entry_items()] += themes.entry_probability
    return table


def report_queries(name: str, cells: Cells) -> None:
    """Ours includes folding the user in from their history; the scan is handed the finished query vector."""
    themes = RefitJob(cells, SETTINGS, Variant.TTCAM, 0).run()
    items, (item, _), table = len(themes.item_keys), number(cells.item), dense_table(themes)
    serving = serving_of(themes, np.arange(items, dtype=np.int32), items, SETTINGS)
    users = np.random.default_rng(0).choice(np.unique(cells.user), QUERIES)
    histories = [item[cells.user == user][-128:] for user in users]
    banned, weights = np.zeros(items, np.uint8), np.ones(128, np.float32)
    slots, scores = np.empty(10, np.int32), np.empty(10, np.float32)

    def query(history: np.ndarray) -> np.ndarray:
        ask(serving, history, weights, NOW)
        top_items(serving, banned, slots, scores)
        return scores.copy()

    def scan(vector: np.ndarray) -> np.ndarray:
        everything = vector @ table
        best: np.ndarray = np.sort(everything[np.argpartition(everything, -10)[-10:]])[::-1]
        return best

    vectors = []
    for history in histories:
        found = query(history)
        vectors.append(serving.query.weights[:-1].astype(np.float32))
        np.testing.assert_allclose(found, scan(vectors[-1]), rtol=1e-4)
    ours = 1e6 * best_seconds(lambda: list(map(query, histories))) / QUERIES
    peer = 1e6 * best_seconds(lambda: list(map(scan, vectors))) / QUERIES
    print(f"{name}, exact top 10 of {items:,} items, µs per query")
    print(f"  numpy scan {peer:.0f}; Threshold Algorithm {ours:.1f} ({peer / ours:.1f}x)")


def main() -> None:
    streams = {"generated": generated_cells()}
    for path in (Path(data) / "congress-timelines.csv.gz" for data in sys.argv[1:]):
        streams[path.name] = label_cells(read_file(path, FileSettings()), SETTINGS.interval).cells
    for name, cells in streams.items():
        report_fitting(name, cells)
        report_queries(name, cells)


if __name__ == "__main__":
    main()
