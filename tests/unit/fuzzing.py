"""Runs the fuzzers. pytest makes a short run of each; for a long one, of all or of some:

python tests/unit/fuzzing.py SECONDS SEED [NAME...]
"""

import re
import resource
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pkgutil import resolve_name
from random import Random
from typing import NamedTuple

FUZZERS = {
    "mlir": "test_mutations:MLIR",
    "llvmir": "test_mutations:LLVMIR",
    "spirv": "test_mutations:SPIRV",
    "passes": "test_mutations:PIPELINES",
    "compile": "driver.test_compile_mutations:COMPILE",
    "ptx": "simulator.raising.test_spellings:PTX",
    "launch": "simulator.launching.test_launch_file:LAUNCH_FILES",
    "check": "check.test_check_mutations:CHECK",
}
SECONDS_PER_TRIAL = 10  # of processor time, so that a busy machine is no hang
MOST_MEMORY = 2 << 30


class Fuzzer(NamedTuple):
    """`trials` gives arguments without end, and `exercise` raises on any that show a fault."""

    trials: Callable[[Random], Iterator[tuple]]
    exercise: Callable[..., object]

    def short_run(self, count):
        """What `exercise` gives for the first trials of one seed."""
        results = []
        for trial in islice(self.trials(Random(1)), count):
            try:
                results.append(self.exercise(*trial))
            except Exception as failure:
                failure.add_note(shown(trial))
                raise
        return results

    def long_run(self, seconds, seed):
        """Prints the first trial that fails in each place. Gives the numbers of both."""
        signal.signal(signal.SIGPROF, lambda *_: sys.exit("no answer in time"))
        trials, count, places = self.trials(Random(seed)), 0, set()
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            trial, count = next(trials), count + 1
            signal.setitimer(signal.ITIMER_PROF, SECONDS_PER_TRIAL)
            try:
                self.exercise(*trial)
            except (Exception, SystemExit) as failure:
                frame = traceback.extract_tb(failure.__traceback__)[-1]
                what = re.sub(r"\d+|'[^'.]*'", "", str(failure))[:90]
                if (place := (frame.filename, frame.lineno, what)) not in places:
                    places.add(place)
                    print(f"=== {shown(trial)}\n{traceback.format_exc(limit=-6)}", flush=True)
            signal.setitimer(signal.ITIMER_PROF, 0)
        return count, len(places)


def shown(trial):
    return "\n--- ".join(map(str, trial))


def run_named(name, seconds, seed):
    resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))
    sys.stdout.reconfigure(errors="backslashreplace")
    return resolve_name(FUZZERS[name]).long_run(seconds, seed)


def main(seconds, seed, *names):
    names, status = names or list(FUZZERS), 0
    for name in names:
        with ProcessPoolExecutor(1) as process:  # its own, since interned terms are never freed
            run = process.submit(run_named, name, int(seconds) / len(names), int(seed))
            count, failures = run.result()
        print(f"{name}: {count} trials, {failures} distinct failures", flush=True)
        status |= failures > 0
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
