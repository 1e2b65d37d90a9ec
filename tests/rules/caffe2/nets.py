"""Nets of several operators, in the text format."""

import json

import inferlint


class Net(str):
    """The text of a net, as the argument of an operator."""


def op(op_type, inputs, outputs, /, engine="", **arguments):
    """An operator in the text format. Its blobs are a list, or names with spaces between."""
    fields = [
        f"{role}: {json.dumps(blob)}"
        for role, blobs in (("input", inputs), ("output", outputs))
        for blob in (blobs.split() if isinstance(blobs, str) else blobs)
    ]
    fields += [f'type: "{op_type}"', *([f'engine: "{engine}"'] if engine else [])]
    fields += [f'arg {{ name: "{name}" {_value(value)} }}' for name, value in arguments.items()]
    return f"op {{ {' '.join(fields)} }}\n"


def _value(value):
    if isinstance(value, Net):
        return f"n {{ {value} }}"
    if isinstance(value, list | tuple):
        fields = {"i": "ints", "f": "floats", "s": "strings"}
        return " ".join(fields[text[0]] + text[1:] for text in map(_value, value))
    if isinstance(value, str):
        return f"s: {json.dumps(value)}"
    return f"f: {value}" if isinstance(value, float) else f"i: {int(value)}"


def analyze(folder, net, inputs):
    """The report on a net in the text format."""
    path = folder / "net.pbtxt"
    path.write_text(net, "utf-8")
    return inferlint.analyze(path, inputs)


def errors(report):
    return [d for d in report.diagnostics if d.severity == "error"]
