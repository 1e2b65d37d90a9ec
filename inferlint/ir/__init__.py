"""Graphs, value types and the finished analysis, the same for every format. Knows no protobuf."""
