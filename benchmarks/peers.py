"""One peer's whole job, from CSV to similarities, as a process that can be timed.

python -m benchmarks.peers NAME RATINGS.csv
"""

import os
import sys
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse


def read(path: str) -> sparse.csr_matrix:
    """Return items by people. The peers are spared string ids, dates and duplicates."""
    frame = pl.read_csv(path, columns=[0, 1, 2])
    people, items, ratings = (
        frame[name].cast(kind).to_numpy()
        for name, kind in zip(frame.columns, (pl.Int32, pl.Int32, pl.Float32), strict=True)
    )
    del frame
    return sparse.csr_matrix((ratings, (items, people)))


def similaripy(path: str) -> Any:
    from similaripy import cosine

    return cosine(read(path), k=100, verbose=False)


def sparse_dot_topn(path: str) -> Any:
    from sparse_dot_topn import sp_matmul_topn

    matrix = read(path)
    lengths = np.sqrt(np.asarray(matrix.power(2).sum(1)).ravel())
    matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
    return sp_matmul_topn(matrix, matrix.T.tocsr(), top_n=101, n_threads=os.cpu_count())


def implicit(path: str, neighbours: int = 101) -> Any:
    from implicit.nearest_neighbours import CosineRecommender

    model = CosineRecommender(K=neighbours)
    model.fit(read(path).T.tocsr(), show_progress=False)
    return model


def surprise(path: str, similarity: str = "pearson") -> Any:
    from surprise import Dataset, KNNBasic, Reader

    reader = Reader(line_format="user item rating", sep=",", skip_lines=1, rating_scale=(0.5, 5))
    training = Dataset.load_from_file(path, reader).build_full_trainset()
    return KNNBasic(sim_options={"name": similarity, "user_based": False}, verbose=False).fit(
        training
    )


if __name__ == "__main__":
    globals()[sys.argv[1]](sys.argv[2])
