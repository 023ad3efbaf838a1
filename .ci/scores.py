"""Score the barrierc on PATH with the shared scorers; fail below a floor of floors.toml."""

import re
import subprocess
import sys
import tomllib
from collections.abc import Iterable
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

Scores = dict[str, tuple[int, int]]  # a row of floors.toml -> cases passed, and cases in all


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, errors="replace").stdout


def conformance(shared: Path, patterns: Iterable[str]) -> Scores:
    report = output_of(sys.executable, shared / "conformance/score", *patterns)
    rows = re.findall(r"^(\S+) +(\d+) / (\d+)", report, re.MULTILINE)
    return {
        pattern: (
            sum(int(passed) for name, passed, _ in rows if fnmatch(name, pattern)),
            sum(int(total) for name, _, total in rows if fnmatch(name, pattern)),
        )
        for pattern in patterns
    }


def lit(shared: Path, folders: Iterable[str]) -> Scores:
    scores = {}
    for row in folders:
        folder, *flags = row.split()
        report = output_of("lit", "--no-progress-bar", *flags, shared / "lit" / folder)
        verdicts = re.findall(r"^([A-Z]+): \S+ :: ", report, re.MULTILINE)
        scores[row] = verdicts.count("PASS"), len(verdicts) - verdicts.count("UNSUPPORTED")
    return scores


def whole_files(folder: str, shared: Path, arguments: Iterable[str]) -> Scores:
    """A wrong answer, which is worse than none, scores nothing at all."""
    scores = {}
    for argument in arguments:
        report = output_of(sys.executable, shared / folder / "score", argument)
        found = re.search(r"^(\d+) of (\d+) (?:kernels|files)(.*)", report, re.MULTILINE)
        if found and not re.search(r"[1-9]\d* (wrong|false|no answer)", found[3]):
            scores[argument] = int(found[1]), int(found[2])
        else:
            print(report)
            scores[argument] = 0, 0
    return scores


SCORERS = {
    "conformance": conformance,
    "lit": lit,
    **{folder: partial(whole_files, folder) for folder in ("kernels", "hazards", "real")},
}


def main(shared: Path) -> int:
    status = 0
    for kind, floors in tomllib.loads(Path(__file__).with_name("floors.toml").read_text()).items():
        for name, (passed, total) in SCORERS[kind](shared, floors).items():
            percent = 100 * passed / max(total, 1)
            holds = total > 0 and percent >= floors[name]
            verdict = f"floor {floors[name]}%" + ("" if holds else "  FAILED")
            print(f"{kind:<12}{name:<24}{passed:>6} / {total:<6}{percent:6.1f}%  {verdict}")
            status |= not holds
    return status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
