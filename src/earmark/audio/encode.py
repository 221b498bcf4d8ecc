"""Encoding audio in memory."""

from collections.abc import Iterable
from io import BytesIO

import av
import numpy as np

from earmark.units import SAMPLE_RATE, Floats


def encode(blocks: Iterable[Floats], codec: str, container: str, bit_rate: int) -> bytes:
    file = BytesIO()
    with av.open(file, "w", format=container) as output:
        stream = output.add_stream(codec, rate=SAMPLE_RATE, layout="mono", bit_rate=bit_rate)
        assert isinstance(stream, av.AudioStream)
        for block in blocks:
            frame = av.AudioFrame.from_ndarray(np.clip(block, -1, 1).astype(np.float32)[None], "flt", "mono")
            frame.sample_rate = SAMPLE_RATE
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return file.getvalue()
