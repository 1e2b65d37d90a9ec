"""Inputs with known elements, for the tests of operators whose sizes follow from them."""

import numpy as np


def ints(*elements):
    return np.array(elements, "int32")


def longs(*elements):
    return np.array(elements, "int64")


def flags(*elements):
    return np.array(elements, "bool")


def in_place(count):
    """The first outputs overwrite the first inputs."""
    return {index: index for index in range(count)}
