"""What this process may use of the machine."""

import os


def cores() -> int:
    """Return the number of cores that this process may use."""
    return os.process_cpu_count() or 1
