"""Reads SQL files in which each query follows a line `-- name: its_name`."""

import re
from importlib.resources import files

_NAME_LINE = re.compile(r"^-- name: (\w+)$", re.MULTILINE)


def load_queries(package: str, file_name: str) -> dict[str, str]:
    _, *pieces = _NAME_LINE.split(files(package).joinpath(file_name).read_text("utf-8"))
    return dict(zip(pieces[::2], pieces[1::2], strict=True))
