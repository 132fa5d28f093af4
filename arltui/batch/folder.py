"""A folder of results. Files are written out of sight, and take their names only when they are whole."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from arltui.batch.summary import Summary, to_json
from arltui.batch.tables import header
from arltui.layout.schema import LayoutError
from arltui.layout.settings import TABLES
from arltui.layout.writer import dumps

FIGURES = ("learning", "policy", "tracked", "settled")
_OURS = (
    "summary.json",
    "layout.toml",
    *(f"{table}.csv" for table in TABLES),
    *(f"{figure}.{kind}" for figure in FIGURES for kind in ("png", "pdf")),
)


def holds_results(path: Path) -> bool:
    return any(os.path.lexists(path / name) for name in _OURS)


class Folder:
    """Other files in the folder are left alone. Raises OSError at once if it cannot be written."""

    def __init__(self, path: Path, tables: Iterable[str], force: bool) -> None:
        self.path, self.force = path, force
        self._refuse_to_replace("")
        if path.is_file():
            raise LayoutError(f"the results need a folder named {path}, and that is a file; choose another place")
        path.mkdir(parents=True, exist_ok=True)
        self.staging = Path(tempfile.mkdtemp(prefix=".partial-", dir=path))
        self._tables, self._keep = tuple(tables), False

    def __enter__(self) -> "Folder":
        return self

    def __exit__(self, *_: object) -> None:
        if not self._keep:
            shutil.rmtree(self.staging, ignore_errors=True)
            if not any(self.path.iterdir()):
                self.path.rmdir()

    def append(self, table: str, lines: bytes) -> None:
        with (self.staging / f"{table}.csv.part").open("ab") as file:
            file.write(lines if file.tell() else header(table) + lines)

    def add(self, name: str, content: bytes) -> None:
        (self.staging / "next").write_bytes(content)
        (self.staging / "next").replace(self.staging / f"{name}.part")

    def publish(self, summary: Summary) -> None:
        """summary.json goes first and comes back last, so where it is present the folder is whole."""
        for table in self._tables:
            self.append(table, b"")
        if not summary.interactive:
            self.add("layout.toml", dumps(summary.layout).encode())
        self.add("summary.json", to_json(summary.data()).encode())
        self._keep = True
        self._refuse_to_replace(f"; they came while this ran, and its own are in {self.staging}")
        for name in _OURS:
            (self.path / name).unlink(missing_ok=True)
        for name in reversed(_OURS):
            if (self.staging / f"{name}.part").exists():
                (self.staging / f"{name}.part").replace(self.path / name)
        self._keep = False

    def _refuse_to_replace(self, remark: str) -> None:
        if not self.force and holds_results(self.path):
            raise LayoutError(f"{self.path} holds results already{remark or '; add --force, or choose another --out'}")
