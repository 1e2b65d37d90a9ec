"""Prints each dependency, pinned to the lowest version that pyproject.toml allows."""

import tomllib
from pathlib import Path

if __name__ == "__main__":
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    print(*(each.replace(">=", "==") for each in project["project"]["dependencies"]))
