"""`python -m ratecheck ...` runs the ratecheck command, with this interpreter for `.py` targets."""

import os
import signal
import subprocess
import sys

from .command import find_command
from .subject import InputError

try:
    command = find_command()
except InputError as error:
    print(f"error: {error}", file=sys.stderr)
    sys.exit(2)
process = subprocess.Popen([*command, *sys.argv[1:]], env={**os.environ, "RATECHECK_PYTHON": sys.executable})
signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the command, which reports what it has found so far.
signal.signal(signal.SIGTERM, lambda *_: process.terminate())
sys.exit(process.wait())
