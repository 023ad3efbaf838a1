"""Keeps answers that are slow to get in the user's cache folder, where that can be written."""

from __future__ import annotations

import marshal
import os
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256

from barrierc.hints import Any, TypeVar, cast

T = TypeVar("T")


def cached(key: str, compute: Callable[[], T]) -> T:
    """`key` holds all that the answer depends on. An empty answer is not kept."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    digest = sha256(os.fsencode(f"{marshal.version} {key}")).hexdigest()
    path = os.path.join(home, "barrierc", digest)
    with suppress(OSError, EOFError, ValueError), open(path, "rb") as file:
        answer: T = marshal.loads(file.read())  # a crash may have cut the file short
        return answer
    answer = compute()
    if answer:
        with suppress(OSError):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            unfinished = f"{path}.{os.getpid()}"  # renamed once whole, for concurrent first runs
            with open(unfinished, "wb") as draft:
                marshal.dump(cast("Any", answer), draft)
            os.replace(unfinished, path)
    return answer
