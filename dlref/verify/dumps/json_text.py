"""Find a tensor in a JSON object. A bare JSON list is read like any other printout."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from dlref.verify.dumps.listing import Listing, choose, collect

DTYPE = re.compile(r"u?int(8|16|32|64)|float(16|32|64)")


def find(text: str, tag: str | None) -> Listing | None:
    """The list under the key `tag`, or the only list. None if the text is not one JSON object.

    >>> find('{"conv1": {"shape": [2, 1], "data": [5, 6]}, "fc": [7]}', "conv1").shape
    (2, 1)
    """
    if not re.match(r'[\s\[]*+\{\s*+"', text):
        return None
    try:
        tensors = list(_tensors(json.loads(text), ()))
    except RecursionError:
        raise ValueError("its JSON is nested too deeply") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON: {error}") from None
    picked = [rest for keys, rest in tensors if tag is None or tag in (*keys, ".".join(keys))]
    if len(picked) != 1:
        sizes = {".".join(keys): data.count(",") + 1 for keys, (data, _) in tensors}
        raise choose("single list", sizes, tag)
    data, beside = picked[0]
    listing = collect([(0, data)])
    shape, dtype = beside.get("shape"), beside.get("dtype")
    if isinstance(shape, list) and all(type(size) is int and size >= 0 for size in shape):
        if math.prod(shape) != len(listing.words):
            raise ValueError(f"it states shape {shape}, but lists {len(listing.words):,} values")
        if len(listing.shape or ()) < 2:
            listing.shape = tuple(shape)
    listing.dtype = dtype if isinstance(dtype, str) and DTYPE.fullmatch(dtype) else None
    return listing


def _tensors(node: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    """The keys that lead to each list, with its text and the object that holds it."""
    if isinstance(node, list):
        for position, item in enumerate(node):
            name = item.get("name", position) if isinstance(item, dict) else position
            yield from _tensors(item, (*keys, str(name)))
    for key, value in node.items() if isinstance(node, dict) else ():
        if isinstance(value, dict) or (value and isinstance(value, list) and _has_objects(value)):
            yield from _tensors(value, (*keys, key))
        elif isinstance(value, list) and key != "shape":
            yield (*keys, key), (json.dumps(value), node)


def _has_objects(items: list[Any]) -> bool:
    return isinstance(items[0], dict)
