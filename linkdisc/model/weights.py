"""The weights file: an `.npz` of numbers and feature names, never a pickle."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from importlib import resources
from pathlib import Path

import numpy as np

from linkdisc.errors import LinkdiscError
from linkdisc.model.acceptance import Acceptance
from linkdisc.model.model import Model
from linkdisc.model.network import Network
from linkdisc.runtime.arrays import Array
from linkdisc.runtime.files import write_atomically
from linkdisc.text.common_words import RARE, CommonWords

FORMAT_VERSION = 3
LARGEST = 50_000_000
_PER_FEATURE = ("mean", "scale", "low", "high")


def save_weights(model: Model, path: Path) -> None:
    arrays: dict[str, Array] = {
        "format_version": np.array(FORMAT_VERSION),
        "generators": np.array(model.generators, "S"),
        "words.keys": model.acceptance.words.keys,
        "words.habits": model.acceptance.words.habits.astype(np.float16),
    }
    networks = {"first": model.first, "second": model.second, "related": model.related}
    for name, network in (networks | {"acceptance": model.acceptance.network}).items():
        arrays[f"{name}.names"] = np.array(network.names, "S")
        arrays |= {f"{name}.{field}": getattr(network, field) for field in _PER_FEATURE}
        for depth, (weights, bias) in enumerate(zip(network.weights, network.biases, strict=True)):
            arrays |= {f"{name}.weights.{depth}": weights, f"{name}.bias.{depth}": bias}
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, **arrays)
    write_atomically(path, buffer.getvalue())


def _network(arrays: Mapping[str, Array], name: str) -> Network:
    names = tuple(feature.decode() for feature in arrays[f"{name}.names"].tolist())
    layers = range(sum(key.startswith(f"{name}.weights.") for key in arrays))
    weights = tuple(arrays[f"{name}.weights.{depth}"].astype(np.float32) for depth in layers)
    biases = tuple(arrays[f"{name}.bias.{depth}"].astype(np.float32) for depth in layers)
    mean, scale, low, high = (
        arrays[f"{name}.{field}"].astype(np.float32).reshape(len(names)) for field in _PER_FEATURE
    )
    widths = [len(names), *map(len, biases)]
    fits = all(matrix.shape == (widths[depth], widths[depth + 1]) for depth, matrix in enumerate(weights))
    finite = all(np.isfinite(array).all() for array in (*weights, *biases, mean, scale, low, high))
    if not (layers and fits and finite and widths[-1] == 1 and scale.all()):
        raise ValueError("inconsistent arrays")
    return Network(names, mean, scale, low, high, weights, biases)


def _acceptance(arrays: Mapping[str, Array]) -> Acceptance:
    keys = arrays["words.keys"].astype(np.uint64).reshape(-1)
    habits = arrays["words.habits"].astype(np.float32).reshape(len(keys), len(RARE))
    if not (np.isfinite(habits).all() and (habits >= 0).all() and (keys[:-1] < keys[1:]).all()):
        raise ValueError("inconsistent arrays")
    return Acceptance(_network(arrays, "acceptance"), CommonWords(keys, habits))


def _model(arrays: Mapping[str, Array], version: int) -> Model:
    """Make a model of a file's arrays. What an older format lacks is taken from the shipped weights."""
    passes = _network(arrays, "first"), _network(arrays, "second")
    acceptance = _acceptance(arrays) if version >= 3 else load_weights().acceptance
    if version == 1:
        return Model(*passes, load_weights().related, acceptance, ("full_names", "partial_names", "link_anchors"))
    generators = tuple(name.decode() for name in arrays["generators"].tolist())
    return Model(*passes, _network(arrays, "related"), acceptance, generators)


def load_weights(path: Path | None = None) -> Model:
    """The model in `path`, or the shipped one."""
    try:
        with (path or resources.files(__package__) / "weights.npz").open("rb") as file:
            with zipfile.ZipFile(file) as archive:
                if sum(item.file_size for item in archive.infolist()) > LARGEST:
                    raise ValueError("too large")
            file.seek(0)
            with np.load(file, allow_pickle=False) as arrays:
                if (version := int(arrays["format_version"])) > FORMAT_VERSION:
                    raise LinkdiscError(f"{path}: these weights are of format {version}, which needs a newer linkdisc")
                return _model(arrays, version)
    except OSError as error:
        raise LinkdiscError(f"{path}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError, EOFError, zipfile.BadZipFile, zlib.error):
        raise LinkdiscError(f"{path}: not a weights file from `linkdisc train`") from None
