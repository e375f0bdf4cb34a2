"""The cosine's loop over pairs, which as numpy calls would take a tenth of a cosine build."""

import numpy as np
from numpy.typing import NDArray

from quietpick.server.compiling import compiled


@compiled
def cosines(
    inverse_norms: NDArray[np.float32],
    rows: NDArray[np.intp],
    columns: NDArray[np.intp],
    products: NDArray[np.float32],
) -> NDArray[np.float32]:
    """Divide each pair's dot product by the L2 norms of both items."""
    weights = np.empty(len(rows), np.float32)
    for at in range(len(rows)):
        both = inverse_norms[np.uintp(rows[at])] * inverse_norms[np.uintp(columns[at])]
        weights[at] = both * products[at]
    return weights
