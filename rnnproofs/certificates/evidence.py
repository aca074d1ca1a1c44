"""Evidence as JSON data, and how a checker turns it down."""

import base64
import math
import zlib
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

MAX_BYTES = 2**28


class Rejected(Exception):
    """The evidence does not prove what it claims. The message says which test failed."""


def insist(holds: ArrayLike, otherwise: str) -> None:
    """Reject the evidence unless the condition holds everywhere."""
    if not np.all(holds):
        raise Rejected(otherwise)


def pack(values: ArrayLike, dtype: DTypeLike) -> str:
    """An array as text. The entries' k-th bytes are stored together, since they compress alike."""
    flat = np.ascontiguousarray(values, dtype=dtype).reshape(-1, 1)
    deflate = zlib.compressobj(1, strategy=zlib.Z_RLE)
    return base64.b64encode(
        deflate.compress(flat.view("u1").T.tobytes()) + deflate.flush()
    ).decode()


def unpack(text: str, dtype: DTypeLike, shape: tuple[int, ...]) -> NDArray[Any]:
    """The array of this shape that `pack` wrote. It inflates no more than the shape needs."""
    width = np.dtype(dtype).itemsize
    size = math.prod(shape) * width
    insist(0 <= size <= MAX_BYTES, "an array of the proof is too large")
    try:
        raw = zlib.decompressobj().decompress(base64.b64decode(text), size + 1)
        return np.frombuffer(raw, "u1").reshape(width, -1).T.copy().view(dtype).reshape(shape)
    except (zlib.error, ValueError, TypeError) as error:
        raise Rejected("an array of the proof is damaged") from error
