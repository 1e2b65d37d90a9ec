"""What onnxruntime makes of a model."""

import re

import numpy as np

from tests.runtime import session


class Refusal(Exception):
    """onnxruntime does not load a model, or fails in a run of it."""

    @property
    def node(self):
        named = re.search(r"\bn\d+\b", str(self))
        return named and named[0]

    @property
    def is_from_python(self):
        """Whether the model is fine, and NumPy just has no type for one of its values."""
        return bool(re.search("numpy|np_type", str(self), re.IGNORECASE))


class Oracle:
    def __init__(self, model):
        self._outputs = [value.name for value in model.graph.output]
        try:
            self._session, self._complaint = session(model), None
        except Exception as error:
            self._session, self._complaint = None, str(error)

    @property
    def loads(self):
        return self._session is not None

    def run(self, feeds):
        if not self.loads:
            raise Refusal(self._complaint)
        try:
            return dict(zip(self._outputs, self._session.run(None, feeds), strict=True))
        except Exception as error:
            raise Refusal(str(error)) from error

    def refusal(self, feeds):
        try:
            self.run(feeds)
        except Refusal as refusal:
            return refusal
        return None

    def depends_on_data(self, feeds):
        """Whether a run that fails succeeds with other elements, or fails in other words."""
        variants = [feeds, *(_filled(feeds, number) for number in (0, 1, 3))]
        return len({str(self.refusal(variant)) for variant in variants}) > 1


def _filled(feeds, number):
    numbers = {n: a for n, a in feeds.items() if isinstance(a, np.ndarray) and a.dtype != object}
    return feeds | {name: np.full_like(array, number) for name, array in numbers.items()}
