# SPDX-License-Identifier: GPL-3.0-or-later
"""Times the filters in headless GIMP 3, and prints the seconds as JSON.

    scripts/with-hosts python3 tests/bench/gimp_timing.py PHOTO FLASH --threads 2

operation_copy is the baseline for noise, and plug_in_copy for denoise and match: filters
of the same kind that only copy their pixels. Opening the files is not timed.
"""

import argparse
import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "gimp"))
from gimp_session import Session


@contextlib.contextmanager
def gimp_with_baselines(threads: int) -> Iterator[Session]:
    build = Path(os.environ["FLASHGRAIN_BUILD"])
    operation, plug_in = "plugin-gimp/bench-copy.so", "plugin-gimp/bench-copy"
    subprocess.run(["ninja", "-C", build, operation, plug_in], check=True, stdout=sys.stderr)
    operations = Path.home() / ".local/share/gegl-0.4/plug-ins"
    with (
        tempfile.TemporaryDirectory(dir=operations) as operation_folder,
        tempfile.TemporaryDirectory() as folder,
    ):
        shutil.copy(build / operation, operation_folder)
        Path(folder, "bench-copy").mkdir()
        shutil.copy(build / plug_in, Path(folder, "bench-copy"))
        settings = Path(folder, "gimprc")
        settings.write_text(
            f"(num-processors {threads})\n"
            f'(plug-in-path "${{gimp_dir}}/plug-ins:${{gimp_plug_in_dir}}/plug-ins:{folder}")\n'
        )
        with Session(["gimp-console", f"--gimprc={settings}"]) as gimp:
            yield gimp


def time_filters(gimp: Session, photo_file: Path, flash_file: Path, runs: int) -> dict[str, float]:
    photo = gimp.load(photo_file.resolve())
    [reference] = photo.get_layers()
    [flash] = gimp.load(flash_file.resolve()).get_layers()
    filters = {
        "operation_copy": lambda layer: gimp.timed("merge_filter", layer, "bench:copy"),
        "noise": lambda layer: gimp.timed("merge_filter", layer),
        "plug_in_copy": lambda layer: gimp.timed("run_procedure", "plug-in-bench-copy", layer),
        "denoise": lambda layer: gimp.timed("run", "denoise", layer, flash=flash),
        "match": lambda layer: gimp.timed("run", "match", layer, reference=reference),
    }
    seconds = dict.fromkeys(filters, float("inf"))
    for _ in range(runs):
        for name, timed in filters.items():
            copy = photo.duplicate()
            seconds[name] = min(seconds[name], timed(copy.get_layers()[0]))
            copy.delete()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("photo", type=Path)
    parser.add_argument("flash", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--runs", type=int, default=3, help="the best one counts")
    options = parser.parse_args()
    with gimp_with_baselines(options.threads) as gimp:
        print(json.dumps(time_filters(gimp, options.photo, options.flash, options.runs)))


if __name__ == "__main__":
    main()
