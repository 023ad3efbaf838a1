"""Score the barrierc on PATH with the shared scorers; fail below a floor of floors.toml."""

import re
import subprocess
import sys
import tomllib
from collections.abc import Iterable
from fnmatch import fnmatch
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
    for folder in folders:
        report = output_of("lit", "--no-progress-bar", shared / "lit" / folder)
        verdicts = re.findall(r"^([A-Z]+): \S+ :: ", report, re.MULTILINE)
        scores[folder] = verdicts.count("PASS"), len(verdicts)
    return scores


def kernels(shared: Path, commands: Iterable[str]) -> Scores:
    scores = {}
    for command in commands:
        report = output_of(sys.executable, shared / "kernels/score", command)
        found = re.search(r"^(\d+) of (\d+) kernels", report, re.MULTILINE)
        scores[command] = (int(found[1]), int(found[2])) if found else (0, 0)
    return scores


SCORERS = {"conformance": conformance, "lit": lit, "kernels": kernels}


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
