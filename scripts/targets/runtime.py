"""A runtime in a process of its own, since several crash or hang on odd models."""

from __future__ import annotations

import base64
import json
import os
import select
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
CRASHED = "it crashed"
PATIENCE = 20
"""Seconds to wait for one answer."""


class Runtime:
    """`packages` is the folder that `pip install --target` or `npm install --prefix` filled."""

    def __init__(self, name: str, packages: Path | None = None) -> None:
        self._command = [sys.executable, str(HERE / "child.py"), name]
        if name == "onnxruntime-web":
            self._command = ["node", str(HERE / "child.cjs")]
        self._environment = dict(os.environ)
        if packages:
            self._environment["PYTHONPATH"] = str(packages.resolve())
            self._environment["NODE_PATH"] = str(packages.resolve() / "node_modules")
        self._folder = tempfile.TemporaryDirectory()
        self.version, self.registry = self._start()

    def _start(self) -> Any:
        self._child = subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self._folder.name,
            env=self._environment,
        )
        greeting = self._answer()
        if greeting in (None, CRASHED):
            raise SystemExit(f"the runtime does not start; try `{' '.join(self._command)}`")
        return greeting

    def _answer(self) -> Any:
        if not select.select([self._child.stdout], [], [], PATIENCE)[0]:
            return None
        line = self._child.stdout.readline()
        return json.loads(line) if line else CRASHED

    def complaint(self, model: bytes) -> str | None:
        """Why it refuses a model, or "" if it loads it. None if it gives no answer."""
        self._child.stdin.write(base64.b64encode(model) + b"\n")
        self._child.stdin.flush()
        answer = self._answer()
        if answer in (None, CRASHED):
            self._stop()
            self._start()
        return None if answer and "CUDA driver" in answer else answer

    def _stop(self) -> None:
        self._child.kill()
        self._child.communicate()

    def close(self) -> None:
        self._stop()
        self._folder.cleanup()
