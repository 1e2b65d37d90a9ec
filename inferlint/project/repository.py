"""The Git repository that a project is in."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable
from pathlib import Path

from inferlint.errors import InferlintError

_LINK = b"120000"
_MAX_LINKS = 8


def root_of(folder: Path) -> Path:
    """The folder itself, if it is in no repository."""
    return next(
        (each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), folder
    )


class Revision:
    """The files of a commit. Paths start from the working folder."""

    def __init__(self, name: str) -> None:
        _git("rev-parse", "--git-dir")
        try:
            found = _git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{tree}}")
        except InferlintError as error:
            if name != "HEAD":
                raise InferlintError(f"the repository has no revision {name!r}") from error
            found = _git("hash-object", "-t", "tree", os.devnull)  # There is no commit yet.
        self._tree = found.decode().strip()

    def changed(self, paths: Iterable[Path]) -> list[Path]:
        """Those of its files, at or under these paths, that have changed or gone since."""
        flags = "--name-only", "--no-renames", "--diff-filter=DMT", "-z"
        names = _git("--literal-pathspecs", "diff", *flags, self._tree, "--", *map(str, paths))
        root = Path(os.fsdecode(_git("rev-parse", "--show-cdup").strip()))
        return [Path(os.path.relpath(root / os.fsdecode(n))) for n in names.split(b"\0") if n]

    def read(self, path: Path) -> bytes | None:
        """Through links and filters, such as that of Git LFS. None if it has no such file."""
        name = path.as_posix()
        for _ in range(_MAX_LINKS):
            if not (entry := _git("--literal-pathspecs", "ls-tree", self._tree, "--", name)):
                return None
            content = _git("cat-file", "--filters", f"{self._tree}:./{name}")
            if not entry.startswith(_LINK):
                return content
            name = posixpath.normpath(posixpath.join(posixpath.dirname(name), os.fsdecode(content)))
        return None


def _git(*arguments: str) -> bytes:
    import subprocess

    try:
        done = subprocess.run(["git", *arguments], capture_output=True, check=False)
    except OSError as error:
        raise InferlintError(f"--against needs git: {error.strerror}") from error
    if done.returncode:
        raise InferlintError(f"git: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
