"""`make bench`: each speed benchmark in a process of its own. It fails if any misses a target."""

import subprocess
import sys

failures = 0
for name in ("reading", "server", "earlier", "exchange"):
    print(f"\n== {name} ==", flush=True)
    failures += subprocess.call([sys.executable, "-m", f"benchmarks.{name}"]) != 0
sys.exit(failures > 0)
