"""A kernel for one student's code, on nbgrader's executor, with limits on time and memory."""

import logging
import os
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.preprocessors import Execute
from pydantic import BaseModel

from ...core.errors import NotebookError

STARTING = 120
"""Seconds that a kernel may take to import torch and the chapters' libraries."""
SILENCE = "import os, sys\nsys.stdout = sys.stderr = open(os.devnull, 'w')"


class Limits(BaseModel):
    cell_seconds: int
    seconds: int
    """For all of a student's code."""
    megabytes: int


class StoppedError(Exception):
    """The student's code failed, or went past a limit. The message is for the student."""


class _Executor(Execute):
    def output(self, outs: list, msg: dict, *rest: Any) -> Any:
        """Keep a cell's result or error alone, so that endless output fills no memory."""
        if msg["msg_type"] in ("execute_result", "error"):
            return super().output(outs, msg, *rest)


class Kernel(ExitStack):
    """A kernel that is lost is started again, with the cells that it had run without fault."""

    def __init__(self, limits: Limits) -> None:
        super().__init__()
        self.limits, self.spent = limits, 0.0
        self.executor: _Executor | None = None
        self.setup, self.history, self.too_large = "", list[str](), False

    def begin(self, setup: str) -> None:
        """Forget all names. `setup` is the teacher's code, and runs before the student's."""
        self.setup, self.history = f"%reset -f\n{SILENCE}\n{setup}", []
        with suppress(StoppedError):
            if self.executor:
                self._execute(self.setup, STARTING)
                return
        self.close()

    def run(self, source: str, remember: bool = True) -> str:
        """Run a cell, and return its result as text."""
        if self.spent > self.limits.seconds:
            raise StoppedError(
                f"It was not run: your code had used up its {self.limits.seconds} s."
            )
        if is_new := not self.executor:
            self._start()
        started = time.monotonic()
        try:
            for earlier in self.history if is_new else ():
                self._execute(earlier, self.limits.cell_seconds)
            result = self._execute(source, self.limits.cell_seconds)
        finally:
            # Losing the kernel costs a cell's time, or crashes could go on without end.
            penalty = 0 if self.executor else self.limits.cell_seconds
            self.spent += time.monotonic() - started + penalty
        if remember:
            self.history.append(source)
        return result

    def _start(self) -> None:
        executor = _Executor(kernel_name="python3", shutdown_kernel="immediate")
        executor.nb = new_notebook()
        executor.iopub_timeout, executor.log = 2, logging.Logger("marking", logging.CRITICAL)
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        env = os.environ | {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
        self.callback(setattr, self, "executor", None)
        # A new folder, since a file that the last kernel left could stop this one from starting.
        folder = self.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
        self.enter_context(executor.setup_kernel(cwd=folder, env=env, **quiet))
        self.executor, self.too_large = executor, False
        process, ended = psutil.Process(executor.km.provisioner.pid), threading.Event()
        threading.Thread(target=self._watch, args=(process, ended), daemon=True).start()
        self.callback(ended.set)
        try:
            self._execute(self.setup, STARTING)
        except StoppedError as error:
            raise NotebookError(
                f"A kernel failed before any student's code ran. {error}"
            ) from error

    def _watch(self, process: psutil.Process, ended: threading.Event) -> None:
        while not ended.wait(0.05):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                if sum(one.memory_info().rss for one in family) > self.limits.megabytes * 2**20:
                    self.too_large = True
                    for one in family:
                        one.kill()

    def _execute(self, source: str, seconds: int) -> str:
        assert self.executor
        cell = new_code_cell(source)
        late = f"It was stopped after {seconds} s. Does a loop never end?"
        self.executor.nb.cells, self.executor.timeout = [cell], seconds
        try:
            self.executor.execute_cell(cell, 0, store_history=False)
        except (DeadKernelError, CellTimeoutError) as error:
            self.close()
            if self.too_large:
                raise StoppedError(f"It used more than {self.limits.megabytes:,} MB.") from None
            raise StoppedError(
                late if isinstance(error, CellTimeoutError) else "It crashed Python."
            ) from None
        errors = [output for output in cell.outputs if output.output_type == "error"]
        if any(error.ename == "CellTimeoutError" for error in errors):
            raise StoppedError(late)
        if errors:
            raise StoppedError(f"It raised {errors[0].ename}: {errors[0].evalue[:300]}")
        return "".join(output.data.get("text/plain", "") for output in cell.outputs)
