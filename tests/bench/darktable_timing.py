# SPDX-License-Identifier: GPL-3.0-or-later
"""Times the modules in darktable-cli, and prints the seconds as JSON.

    scripts/with-hosts python3 tests/bench/darktable_timing.py PHOTO FLASH --threads 2

Each figure is the time of the export's pixel pipe, as darktable reports it. copy, the baseline
for noise, has the exposure module at 0 EV in place of ours. denoise also decodes the flash
frame and runs its pipe up to the module; flash_read is that share. Decoding the photo and
writing the result are not timed.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "darktable"))
import darktable_edits as edits
from darktable_host import Darktable


def time_export(
    darktable: Darktable, photo: Path, step: edits.Step, clock: str
) -> dict[str, float]:
    darktable.export(edits.write_sidecar(photo, [step]), core=["-d", "perf"])
    assert f"processed `{step.operation}'" in darktable.log and "Trouble" not in darktable.log
    pipes = re.findall(r"pipeline processing took ([\d.]+) secs \(([\d.]+) CPU", darktable.log)
    seconds = {step.operation: float(pipes[-1][clock == "cpu"])}
    if clock == "wall" and (
        flash_read := re.search(r"read the flash frame in ([\d.]+)", darktable.log)
    ):
        seconds["flash_read"] = float(flash_read[1])
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photo", type=Path)
    parser.add_argument("flash", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=1, help="report the least of this many")
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall")
    options = parser.parse_args()

    names = {"exposure": "copy", "cameranoise": "noise", "flashdenoise": "denoise"}
    least: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as folder:
        photo = Path(shutil.copyfile(options.photo, f"{folder}/photo{options.photo.suffix}"))
        flash = Path(shutil.copyfile(options.flash, f"{folder}/flash{options.flash.suffix}"))
        darktable = Darktable(Path(folder), threads=options.threads)
        steps = [edits.exposure(0), edits.noise(iso=800), edits.denoise(photo, flash)]
        for step in steps * options.runs:
            for name, seconds in time_export(darktable, photo, step, options.clock).items():
                least[name] = min(seconds, least.get(name, seconds))
    print(json.dumps({names.get(name, name): seconds for name, seconds in least.items()}))


if __name__ == "__main__":
    main()
