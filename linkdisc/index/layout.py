"""Where documents lie: their folders."""

import posixpath
from dataclasses import dataclass

import numpy as np

from linkdisc.collection.collection import Collection
from linkdisc.collection.reading import INDEX_NAMES
from linkdisc.formats.extensions import without_extension
from linkdisc.runtime.arrays import Array, Table


@dataclass(frozen=True)
class Layout(Table):
    """Numbers for places in the folder tree. An index page stands for its folder, and so lies in the one above."""

    place: Array
    folder: Array
    parent: Array
    top: Array
    depth: Array

    @classmethod
    def of(cls, collection: Collection) -> "Layout":
        numbers: dict[str, int] = {"": 0}
        rows = []
        is_folder = collection.root.is_dir()
        for name in collection.ids[: collection.size]:
            place = without_extension(name) if is_folder else name.replace("/", " ")
            if collection.dialect.dotted_names:
                place = place.replace(".", "/")
            if posixpath.basename(place).lower() in INDEX_NAMES:
                place = posixpath.dirname(place)
            folder = place.rpartition("/")[0]
            paths = place, folder, folder.rpartition("/")[0], folder.partition("/")[0]
            rows.append([*(numbers.setdefault(path, len(numbers)) for path in paths), place.count("/")])
        return cls(*np.array(rows, np.int32).reshape(-1, 5).T.copy())
