"""Graphs, nodes and value types, the same for every format. Knows no protobuf."""
