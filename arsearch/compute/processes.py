"""Start Python afresh as a worker, which is spoken to through pipes."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path


def can_start_python() -> bool:
    """In a frozen application, or a server that embeds Python, the executable is another program."""
    return Path(sys.executable or "").name.lower().startswith("python") and not getattr(sys, "frozen", False)


def start_python(
    code: str, settings: Mapping[str, str], arguments: Sequence[str] = (), *, ignores_ctrl_c: bool = False
) -> subprocess.Popen[bytes]:
    """Run some code, with `settings` added to this process's environment."""
    return subprocess.Popen(
        [sys.executable, "-P", "-c", code, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        # The numerical libraries' idle threads would take turns on the cores as they start.
        env={**os.environ, **settings, "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=ignores_ctrl_c,
    )
