"""Words for what the network refuses."""

import os
import socket
import sys


def explain(error: OSError) -> str:
    """A network error's cause. A resolver's codes, and those of Windows, mean nothing to `os.strerror`."""
    if error.errno and sys.platform != "win32" and not isinstance(error, socket.gaierror | socket.herror):
        return os.strerror(error.errno)
    return error.strerror or str(error) or "no answer in time"
