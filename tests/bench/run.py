# SPDX-License-Identifier: GPL-3.0-or-later
"""Times both filters and match through every interface, beside the peers, and prints Markdown.

    python tests/bench/run.py PHOTO FLASH --oidn PATH_TO_oidnBenchmark

PHOTO and FLASH are a hand-held pair, which is resized to each size. It needs a configured build/,
PyTorch and the vips command, and about 50 bytes of memory for each pixel of the largest size.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

CHECKOUT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FLASHGRAIN_BUILD", CHECKOUT / "build"))
JOBS = ("noise", "denoise", "match")
GEGL_PEERS = ("gegl:noise-rgb", "gegl:noise-reduction")
THREADS = 2
TURNS = 2
# The hosts hold several float copies of an image.
LARGEST_IN_HOSTS = 24
# On a large linear buffer GEGL slows down tenfold, which would flatter us.
LARGEST_FOR_GEGL = 2

Seconds = dict[str, float]


def output(*command: object) -> str:
    return subprocess.run(
        list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def figures(*command: object) -> Seconds:
    return json.loads(output(*command).splitlines()[-1])


def process_seconds(runs: int, *command: object, remove: Path | None = None) -> float:
    def once() -> float:
        if remove:
            remove.unlink(missing_ok=True)
        start = time.perf_counter()
        output(*command)
        return time.perf_counter() - start

    return min(once() for _ in range(runs))


def oidn_seconds(program: Path, width: object, height: object) -> float:
    choice = ("-r", "RT.ldr_alb_nrm.*", "-s", width, height, "-q", "fast")
    report = output(program, *choice, "--threads", THREADS, "-n", 5)
    return float(re.findall(r"([\d.]+) msec/image", report)[0]) / 1000


def size_of(image: Path) -> list[int]:
    return [int(output("vipsheader", "-f", side, image)) for side in ("width", "height")]


@torch.no_grad()
def published_seconds_per_megapixel() -> float:
    """The network of Oh et al. without its combination step, on a quarter of a megapixel."""
    torch.set_num_threads(THREADS)
    layers = []
    for inputs in [6] + [80] * 8:
        layers += [torch.nn.Conv2d(inputs, 80, 5, padding=2), torch.nn.ReLU()]
    network = torch.nn.Sequential(*layers, torch.nn.Conv2d(80, 7 * 7 + 15 * 15, 5, padding=2))
    network(torch.rand(1, 6, 64, 64))
    start = time.perf_counter()
    network(torch.rand(1, 6, 500, 500))
    return 4 * (time.perf_counter() - start)


def resized(source: Path, megapixels: float, target: Path) -> Path:
    width, height = size_of(source)
    output("vips", "resize", source, target, (megapixels * 1e6 / (width * height)) ** 0.5)
    return target


def time_command(photo: Path, flash: Path, runs: int) -> Seconds:
    result = photo.with_stem("result")
    command = (BUILD / "cli/flashgrain",)
    options = ("--threads", THREADS, "-o")
    noise = (*command, "noise", photo, *options, result)
    return {
        "copy": process_seconds(runs, "vips", "copy", photo, result, remove=result),
        "copy over": process_seconds(runs, "vips", "copy", photo, result),
        "read": process_seconds(runs, "vips", "avg", flash),
        "noise": process_seconds(runs, *noise, remove=result),
        "noise over": process_seconds(runs, *noise),
        "denoise": process_seconds(
            runs, *command, "denoise", photo, "--flash", flash, *options, result, remove=result
        ),
        "match": process_seconds(
            runs, *command, "match", photo, *options, result.with_suffix(".txt")
        ),
    }


def time_size(
    photo: Path, flash: Path, megapixels: float, hosts: list[str], oidn: Path
) -> dict[str, Seconds]:
    """A shared machine's speed drifts, so all that is compared takes turns."""
    # A process's first job also pays for its start, which would flatter the jobs after it.
    runs = 5 if megapixels < 1 else 2 if megapixels < 100 else 1
    library = partial(figures, BUILD / "tests/bench/library-timing", photo, flash)
    small = megapixels <= LARGEST_IN_HOSTS
    timers: dict[str, Callable[[], Seconds]] = {
        "oidn": lambda: {"denoise": megapixels * oidn_seconds(oidn, 1920, 1080) / (1.92 * 1.08)},
        "library": partial(library, THREADS, runs, *JOBS),
        "command": partial(time_command, photo, flash, runs),
    }
    if megapixels <= LARGEST_FOR_GEGL:
        timers["gegl"] = partial(library, THREADS, 1, *GEGL_PEERS)
        timers["oidn at size"] = lambda: {"denoise": oidn_seconds(oidn, *size_of(photo))}
    if small:
        timers["one thread"] = partial(library, 1, runs, *JOBS)
        timers["alone"] = partial(library, THREADS, runs, "alone")
    for host in hosts if small else []:
        script = Path(__file__).with_name(f"{host}_timing.py")
        arguments = (script, photo, flash, "--threads", THREADS, "--runs", 2)
        timers[host] = partial(figures, CHECKOUT / "scripts/with-hosts", "python3", *arguments)
    turns = [
        {name: timer() for name, timer in timers.items()} for _ in range(TURNS if small else 1)
    ]
    return {
        name: {job: min(turn[name][job] for turn in turns) for job in turns[0][name]}
        for name in timers
    }


def own_seconds(seconds: dict[str, Seconds], interface: str, job: str) -> float | None:
    """Less what the interface takes just to move the pixels."""
    baselines = {
        "command": {
            "noise": ["copy"],
            "noise over": ["copy over"],
            "denoise": ["copy", "read"],
            "match": ["read"],
        },
        "gimp": {
            "noise": ["operation_copy"],
            "denoise": ["plug_in_copy"],
            "match": ["plug_in_copy"],
        },
        "darktable": {"noise": ["copy"], "denoise": ["copy"]},
    }
    times = seconds.get(interface, {})
    if job not in times:
        return None
    own = times[job] - sum(times[name] for name in baselines.get(interface, {}).get(job, []))
    return own if own > 0 else None


def print_sizes(sizes: dict[float, dict[str, Seconds]], published: float) -> None:
    def row(name: str, values: list[float | None]) -> None:
        print("|", name, "|", " | ".join("" if v is None else f"{v:.3g}" for v in values), "|")

    def ratio(name: str, above: list[float | None], below: list[float | None]) -> None:
        row(name, [a / b if a and b else None for a, b in zip(above, below, strict=True)])

    def across(interface: str, job: str) -> list[float | None]:
        return [own_seconds(seconds, interface, job) for seconds in sizes.values()]

    print("| |", " | ".join(f"{size:g} MP" for size in sizes), "|\n|---|" + "---|" * len(sizes))
    for job in JOBS:
        row(f"**{job.capitalize()}**: library, seconds", across("library", job))
        ratio(
            "Two threads, times as fast as one", across("one thread", job), across("library", job)
        )
        for interface, name in (
            ("command", "Command"),
            ("gimp", "GIMP"),
            ("darktable", "darktable"),
        ):
            if any(across(interface, job)):
                ratio(
                    f"{name}, times the library's time",
                    across(interface, job),
                    across("library", job),
                )
    ours, oidn = across("library", "denoise"), across("oidn", "denoise")
    peers = {
        "Denoise against Open Image Denoise": (oidn, ours),
        "Denoise without a flash frame against the same": (oidn, across("alone", "alone")),
        "Denoise against the same, run at this size": (across("oidn at size", "denoise"), ours),
        "Denoise against Oh et al. in PyTorch": ([published * size for size in sizes], ours),
        "Denoise against `gegl:noise-reduction`": (across("gegl", GEGL_PEERS[1]), ours),
        "Noise against `gegl:noise-rgb`": (
            across("gegl", GEGL_PEERS[0]),
            across("library", "noise"),
        ),
    }
    for name, pair in peers.items():
        ratio(f"{name}, times as fast", *pair)
    ratio(
        "Noise command replacing a file, times the library's time",
        across("command", "noise over"),
        across("library", "noise"),
    )
    whole = [seconds["command"]["noise"] for seconds in sizes.values()]
    ratio("Noise as a whole process, times `vips copy`", whole, across("command", "copy"))
    row("Library's peak memory beyond the images, MB", across("library", "megabytes"))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("photo", type=Path)
    parser.add_argument("flash", type=Path)
    parser.add_argument("--oidn", type=Path, default="oidnBenchmark")
    parser.add_argument("--sizes", type=float, nargs="+", default=[0.25, 2, 24, 240])
    parser.add_argument("--hosts", nargs="*", default=["gimp", "darktable"])
    options = parser.parse_args()
    os.environ["VIPS_CONCURRENCY"] = str(THREADS)
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OMP_NUM_THREADS"):
        os.environ.pop(name, None)
    timers = [f"tests/bench/{name}-timing" for name in ("kernel", "library")]
    output("ninja", "-C", BUILD, "cli/flashgrain", *timers)

    kernels = figures(BUILD / timers[0])
    published = published_seconds_per_megapixel()
    print(f"Seconds per megapixel of Oh et al.: {published:.3g}")
    print(f"Billions of multiply-adds a second: {kernels}", flush=True)
    sizes = {}
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as folder:
            pair = [
                resized(getattr(options, name), size, Path(folder, f"{name}.tif"))
                for name in ("photo", "flash")
            ]
            sizes[size] = time_size(*pair, size, options.hosts, options.oidn)
        print(f"{size:g} MP: {sizes[size]}", flush=True)
    print_sizes(sizes, published)


if __name__ == "__main__":
    main()
