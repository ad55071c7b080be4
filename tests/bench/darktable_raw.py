# SPDX-License-Identifier: GPL-3.0-or-later
"""Scores flash denoise on synthetic raw pairs, against the command and denoise (profiled).

    scripts/with-hosts python3 tests/bench/darktable_raw.py

It prints the table of docs/darktable.md, and fails unless the module is within 1 dB of the
command and above denoise (profiled). The first run searches for that module's best setting,
which takes minutes; its scores are cached.
"""

import copy
import hashlib
import os
import struct
import sys
import tempfile
from pathlib import Path

import numpy as np
import tifffile

sys.path.insert(0, str(Path(__file__).parents[1] / "darktable"))
import darktable_edits as edits
from darktable_host import Darktable, flashgrain
from darktable_pictures import linear, psnr, read, write_raw

WIDTH, HEIGHT = 448, 320
STOPS_UNDER = 2
# Shot and read noise, as write_raw() takes them.
LEVELS = {"moderate": (2e-4, 1e-3), "heavy": (1.6e-3, 6e-3)}
FLASH_NOISE = (2e-5, 2e-4)

NON_LOCAL_MEANS, WAVELETS = 0, 1
START = {"strength": 0.35, "shadows": 0.8, "bias": 0, "patch": 1, "central": 1, "scattering": 0.2}
START |= {"luma": 0.5, "chroma": 0.5}
COMMON = {
    "strength": [0.06, 0.09, 0.12, 0.18, 0.25, 0.35, 0.5, 0.7, 1, 1.4, 2, 2.8, 4],
    "shadows": [0.4, 0.6, 0.8, 1, 1.2, 1.4],
    "bias": [-8, -4, -2, 0, 2, 4, 8],
}
CURVE = [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
CHOICES = {
    WAVELETS: COMMON | {"luma": CURVE, "chroma": CURVE},
    NON_LOCAL_MEANS: COMMON
    | {"patch": [0, 1, 2, 3, 4], "central": [0, 0.1, 0.5, 1, 2, 4], "scattering": [0, 0.2, 0.5, 1]},
}

Setting = dict[str, float]


def profiled(setting: Setting, noise: tuple[float, float]) -> edits.Step:
    """denoise (profiled), told the sensor's true noise."""
    sliders = [setting[name] for name in ("strength", "shadows", "bias", "scattering", "central")]
    profile = [noise[0]] * 3 + [noise[1] ** 2] * 3
    bands = np.tile(np.linspace(0, 1, 7), 6)
    forces = np.repeat([0.5] * 4 + [setting["luma"], setting["chroma"]], 7)
    values = [setting["patch"], 7, *sliders, 1, *profile, setting["mode"], *bands, *forces]
    return edits.Step("denoiseprofile", 11, struct.pack("<14fi84f4i", *values, 1, 1, 1, 1))


class Trial:
    """Every scene at one noise level."""

    def __init__(self, darktable: Darktable, scenes: list[Path], level: str) -> None:
        self.darktable, self.noise = darktable, LEVELS[level]
        self.photos, self.flashes, cleans = [], [], []
        for seed, scene in enumerate(scenes):
            stem = darktable.folder / f"{level}-{seed}"
            light = self.light(scene) / 2**STOPS_UNDER
            flash = self.light(scene.with_name(scene.name.replace("ambient", "flash")), shift=3)
            cleans.append(write_raw(Path(f"{stem}-clean.dng"), light))
            self.photos.append(write_raw(Path(f"{stem}.dng"), light, *self.noise, seed))
            self.flashes.append(write_raw(Path(f"{stem}-flash.dng"), flash, *FLASH_NOISE, seed))
        self.truths = self.develop(cleans)

    @staticmethod
    def light(file: Path, shift: int = 0) -> np.ndarray:
        picture = read(file)
        top, left = (np.subtract(picture.shape[:2], (HEIGHT, WIDTH))) // 2 + shift
        return linear(picture[top : top + HEIGHT, left : left + WIDTH])

    def develop(self, raws: list[Path], steps=lambda number: [], stops: int = STOPS_UNDER) -> list:
        for number, raw in enumerate(raws):
            edits.write_sidecar(raw, [*steps(number), edits.exposure(stops)], edits.RAW_ORDER)
        return self.darktable.export(*raws)

    def score(self, results: list[np.ndarray]) -> float:
        return float(np.mean(list(map(psnr, results, self.truths))))

    def score_steps(self, *more: edits.Step, flash: bool | None = None) -> float:
        """flash: whether flash denoise gets the flash frame. None leaves the module off."""

        def steps(number: int) -> list[edits.Step]:
            frame = self.flashes[number] if flash else None
            return [*more] if flash is None else [edits.denoise(self.photos[number], frame), *more]

        return self.score(self.develop(self.photos, steps))

    def score_command(self) -> float:
        photo, flash, result = (self.darktable.folder / f"{name}.tif" for name in "abc")
        results = []
        for pair in zip(
            self.develop(self.photos), self.develop(self.flashes, stops=0), strict=True
        ):
            for file, pixels in zip((photo, flash), pair, strict=True):
                tifffile.imwrite(file, pixels, photometric="rgb")
            results.append(tifffile.imread(flashgrain("denoise", photo, result, flash=flash)))
        return self.score(results)

    def tune_profiled(self, best: Setting, sliders: list[str]) -> tuple[float, Setting]:
        """Moves one slider at a time, for as long as that helps."""
        for name in sliders:
            values = CHOICES[int(best["mode"])][name]
            at = values.index(best[name])
            for direction in (values[at + 1 :], values[:at][::-1]):
                for value in direction:
                    if self.score_profiled(best | {name: value}) <= self.score_profiled(best):
                        break
                    best = best | {name: value}
                if best[name] != values[at]:
                    break
        return self.score_profiled(best), best

    def score_profiled(self, setting: Setting) -> float:
        step = profiled(setting, self.noise)
        recipe = hashlib.md5(step.params + b"".join(map(Path.read_bytes, self.photos)))
        recipe.update(self.truths[0].round(3).tobytes())
        file = Path(os.environ["FLASHGRAIN_CACHE"], "denoise-profiled", recipe.hexdigest())
        if not file.exists():
            file.parent.mkdir(exist_ok=True)
            file.write_text(str(self.score_steps(step)))
        return float(file.read_text())

    def best_profiled(self) -> tuple[float, Setting]:
        """Every slider of both modes is tuned on a few scenes, and the strength again on all."""
        few = copy.copy(self)
        few.photos, few.truths = self.photos[::4], self.truths[::4]
        tuned = [few.tune_profiled(START | {"mode": mode}, [*CHOICES[mode]])[1] for mode in CHOICES]
        return max((self.tune_profiled(each, ["strength"]) for each in tuned), key=lambda r: r[0])


def score_level(trial: Trial) -> dict[str, float]:
    peer, setting = trial.best_profiled()
    print(f"denoise (profiled) is best at {setting}", file=sys.stderr)
    gentle = profiled(setting | {"strength": setting["strength"] / 4}, trial.noise)
    return {
        "No denoising": trial.score_steps(),
        "denoise (profiled) at its best setting": peer,
        "flash denoise without a flash frame": trial.score_steps(flash=False),
        "flash denoise": trial.score_steps(flash=True),
        "flash denoise, then denoise (profiled) at a quarter of that strength": trial.score_steps(
            gentle, flash=True
        ),
        "The command, on the developed pair": trial.score_command(),
    }


def main() -> None:
    scenes = sorted(Path(os.environ["FLASHGRAIN_SHARED"], "data/flash/test").glob("*_ambient.*"))
    with tempfile.TemporaryDirectory() as folder:
        darktable = Darktable(Path(folder))
        columns = [score_level(Trial(darktable, scenes, level)) for level in LEVELS]
    print("| PSNR in dB |", " | ".join(f"{level} noise" for level in LEVELS), "|")
    print("|---" * (1 + len(LEVELS)) + "|")
    for row in columns[0]:
        print(f"| {row} |", " | ".join(f"{column[row]:.2f}" for column in columns), "|")
    for _, peer, _, ours, _, command in map(dict.values, columns):
        if ours <= peer or ours < command - 1:
            sys.exit("flash denoise falls short")


if __name__ == "__main__":
    main()
