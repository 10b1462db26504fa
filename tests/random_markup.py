"""Random pages of markup, into which links are written to be checked against a format's own tool."""

import os
import random


def random_pages(extension, pieces, length, count):
    """Pages by name, each of `length` of the pieces that `¦` separates. The variable `SOUPS` overrides `count`."""
    rng, count = random.Random(1), int(os.environ.get("SOUPS", count))
    return {f"{n}.{extension}": "".join(rng.choices(pieces.split("¦"), k=length)) for n in range(count)}
