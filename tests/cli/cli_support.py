# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs the command in FLASHGRAIN, and makes and reads the pictures that its tests use."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image, ImageDraw, ImageOps

CHECKOUT = Path(__file__).resolve().parents[2]
PROGRAM = str(Path(os.environ.get("FLASHGRAIN", CHECKOUT / "build/cli/flashgrain")).resolve())
NOISE = ["noise", "--camera", "pixel", "--iso", "1600", "--seed", "1"]
COPY = ["noise", "--amount", "0"]
# How to store an upright picture under each Exif orientation.
TURNS = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


def attempt(*arguments, under=(), env=None, **options):
    return subprocess.run(
        [*under, PROGRAM, *map(str, arguments)],
        env=os.environ | {"LC_ALL": "C.UTF-8", "LANGUAGE": ""} | (env or {}),
        capture_output=True,
        encoding="utf-8",
        timeout=600,
        **options,
    )


def run(*arguments, says="", **options):
    """Expects success, in silence unless `says` is part of the one line that it prints."""
    result = attempt(*arguments, **options)
    assert result.returncode == 0, result.stderr
    assert says in result.stderr and result.stderr.count("\n") == bool(says), result.stderr
    return result.stdout


def refused(*arguments, **options):
    """Expects a failure with one line, and returns that line."""
    result = attempt(*arguments, **options)
    assert result.returncode in (1, 2), result.stderr
    assert result.stderr.startswith("flashgrain: "), result.stderr
    assert result.stderr.count("\n") == 1, result.stderr
    return result.stderr


def scene(width=96, height=64, seed=0):
    """Overlapping shapes of many sizes, as floats from 0.1 to 0.9."""
    random = np.random.default_rng(seed)
    image = Image.new("RGB", (2 * width, 2 * height), (110, 120, 130))
    draw = ImageDraw.Draw(image)
    for radius in sorted(4 + random.exponential(14, 8 + width * height // 150), reverse=True):
        x, y = random.random(2) * image.size
        shape = draw.ellipse if random.random() < 0.5 else draw.rectangle
        colour = tuple(int(code) for code in random.integers(26, 170) + random.integers(0, 60, 3))
        shape((x - radius, y - radius / 2, x + radius, y + radius / 2), colour)
    return np.asarray(image.reduce(2)) / 255


def flash_of(pixels):
    return pixels**0.7 * [0.92, 0.96, 1]


def with_noise(pixels, sigma=0.1, seed=0):
    return pixels + np.random.default_rng(seed).normal(0, sigma, pixels.shape)


def quantised(pixels, dtype):
    if np.dtype(dtype).kind == "f":
        return pixels.astype(dtype)
    return np.round(pixels.clip(0, 1) * np.iinfo(dtype).max).astype(dtype)


def normalised(samples):
    return samples / (np.iinfo(samples.dtype).max if samples.dtype.kind == "u" else 1.0)


def vips(*arguments):
    subprocess.run(["vips", *map(str, arguments)], check=True)


def write(path, pixels, dtype=None, **options):
    """A TIFF holds floats and the rest 8 bits, unless dtype says otherwise."""
    path = Path(path)
    path.parent.mkdir(exist_ok=True)
    is_tiff = path.suffix == ".tif"
    samples = quantised(pixels, dtype or (np.float32 if is_tiff else np.uint8))
    bands = samples.shape[2]
    samples = samples[..., 0] if bands == 1 else samples
    if is_tiff:
        options.setdefault("photometric", "minisblack" if bands < 3 else "rgb")
        has_alpha = bands % 2 == 0 and options["photometric"] != "separated"
        options.setdefault("extrasamples", ["unassalpha"] if has_alpha else None)
        tifffile.imwrite(path, samples, metadata=None, **options)
    elif samples.dtype == np.uint16:
        vips("copy", write(".deep.tif", pixels, np.uint16), path)
    else:
        Image.fromarray(samples).save(path, **options)
    return path


def samples_of(path):
    """Height by width by bands, as stored."""
    path = Path(path)
    is_deep_png = path.suffix == ".png" and path.read_bytes()[24] == 16
    if is_deep_png or path.suffix in (".heic", ".avif"):
        vips("copy", path, ".read.tif")
        path = Path(".read.tif")
    return np.atleast_3d(tifffile.imread(path) if path.suffix == ".tif" else Image.open(path))


def read(path):
    return normalised(samples_of(path))


def read_upright(path):
    return np.asarray(ImageOps.exif_transpose(Image.open(path))) / 255


def filtered(arguments, pixels, dtype=None, **options):
    """The result of a subcommand on pixels, by way of TIFF files."""
    run(*arguments, write("in.tif", pixels, dtype), "-o", "out.tif", **options)
    return read("out.tif")


def psnr(a, b):
    assert a.shape == b.shape
    return -10 * np.log10(np.mean((a - b) ** 2) + 1e-20)


def exif(orientation=1, camera=None, **photo_tags):
    """For write(..., exif=)."""
    numbers = {"flash": 0x9209, "iso": 0x8827, "time": 0x9003, "lens": 0xA434}
    tags = Image.Exif()
    tags[0x112] = orientation
    if camera:
        tags[0x10F], tags[0x110] = camera
    tags[0x8769] = {numbers[name]: value for name, value in photo_tags.items()}
    return tags.tobytes()


def set_tags(path, *assignments):
    subprocess.run(["exiftool", "-q", "-n", "-overwrite_original", *assignments, path], check=True)


def tags_of(path):
    """By group and name, such as "IFD0:Make"."""
    return json.loads(subprocess.check_output(["exiftool", "-json", "-n", "-a", "-G1", path]))[0]


def listing(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}
