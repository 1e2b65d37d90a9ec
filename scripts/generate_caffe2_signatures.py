"""Write the table of Caffe2's operators, with the number of inputs and outputs that each takes.

    python scripts/generate_caffe2_signatures.py FACTS.json

The file's `operators` map a name to what Caffe2's `OpSchema` says of it: `schema` (whether it has
one), `min_input`, `max_input`, `min_output` and `max_output`, where null is unbounded.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from inferlint.signatures import TABLES, UNBOUNDED, table_name


def signature(facts: dict[str, Any]) -> dict[str, Any]:
    def count(what: str) -> list[int]:
        most = facts.get(f"max_{what}")
        return [facts.get(f"min_{what}") or 0, UNBOUNDED if most is None else most]

    counts = {"input_count": count("input"), "output_count": count("output")}
    return {"since": 1, **counts, "vendor": "caffe2"}


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the table of Caffe2's operators.")
    parser.add_argument("facts", type=Path)
    operators = json.loads(parser.parse_args().facts.read_bytes())["operators"]
    lines = [
        f"{name}\t{json.dumps([signature(facts)], separators=(',', ':'))}\n"
        for name, facts in sorted(operators.items())
    ]
    (TABLES / table_name("caffe2")).write_text("".join(lines), "utf-8", newline="\n")


if __name__ == "__main__":
    main()
