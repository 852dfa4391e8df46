"""A scripted model whose move depends only on its prompt, so that any two runs of a design must agree."""

import zlib


def steady(request):
    move = "CD"[zlib.crc32((request.system + request.prompts[0]).encode()) >> 7 & 1]
    return f"{move}\nThat is how I see it."
