"""Writes docs/codes.md from the table of codes."""

from pathlib import Path

from inferlint.render.codes import manual

if __name__ == "__main__":
    (Path(__file__).parents[1] / "docs" / "codes.md").write_text(manual(), "utf-8")
