# SPDX-License-Identifier: GPL-3.0-or-later
"""Photos and raw files to give darktable, and ways to compare what comes out."""

import sys
from pathlib import Path

import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageOps

sys.path.insert(0, str(Path(__file__).parents[1] / "gimp"))
from gimp_pictures import flash_pair, icc_profile, scene, stored, with_noise

__all__ = ["flash_pair", "icc_profile", "scene", "stored", "with_noise"]

AWKWARD_NAME = 'it\'s "é" $(touch hit) `touch hit` <b>&amp; 100%s'
SRGB_FROM_XYZ = [[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.204, 1.057]]
# A typical sensor: each filter passes some of its neighbours' light, and green is the strongest.
WHITE = np.array([0.5, 1, 0.65])
SENSOR_FROM_SRGB = WHITE[:, None] * [[0.66, 0.28, 0.06], [0.1, 0.72, 0.18], [0.03, 0.27, 0.7]]
BLACK_LEVEL, WHITE_LEVEL = 2048, 16383


def linear(encoded):
    curve = ((np.maximum(encoded, 0) + 0.055) / 1.055) ** 2.4
    return np.where(encoded > 0.04045, curve, encoded / 12.92)


def encoded(light):
    return np.where(light > 0.0031308, 1.055 * np.abs(light) ** (1 / 2.4) - 0.055, 12.92 * light)


def psnr(first, second):
    assert first.shape == second.shape
    return -10 * np.log10(np.mean((first.clip(0, 1) - second.clip(0, 1)) ** 2) + 1e-15)


def read(path):
    return np.asarray(ImageOps.exif_transpose(Image.open(path)).convert("RGB")) / 255


def write_photo(path, picture, flash=None, second=0, orientation=1, **options):
    """8 bits. flash is what Exif says of it, and second when the shot was taken."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    if flash is not None:
        exif[ExifTags.Base.Make], exif[ExifTags.Base.Model] = "Test", "Camera"
        exif[ExifTags.IFD.Exif] = {
            ExifTags.Base.Flash: int(flash),
            ExifTags.Base.DateTimeOriginal: f"2024:01:01 12:{second // 60:02}:{second % 60:02}",
        }
    Image.fromarray(stored(picture)).save(path, exif=exif, quality=98, subsampling=0, **options)
    return path


def write_pair(folder, width=192, height=160, names=("photo", "flash")):
    """JPEG files, shot two seconds and a few pixels apart."""
    dim, bright = flash_pair(width + 3, height + 2)
    return (
        write_photo(folder / f"{names[0]}.jpg", dim[2:, 3:], flash=False),
        write_photo(folder / f"{names[1]}.jpg", bright[:-2, :-3], flash=True, second=2),
    )


def write_raw(path, light, shot_noise=0, read_noise=0, seed=0):
    """A Bayer DNG of this linear sRGB light. The noise's variance is
    shot_noise * signal + read_noise ** 2, where 1 is saturation."""
    sensed = light @ SENSOR_FROM_SRGB.T
    rows, columns = np.indices(light.shape[:2])
    mosaic = sensed[rows, columns, rows % 2 + columns % 2]
    random = np.random.default_rng(seed)
    if shot_noise:
        mosaic = random.poisson(mosaic / shot_noise) * shot_noise
    mosaic = mosaic + random.normal(0, read_noise, mosaic.shape)
    codes = np.rint(BLACK_LEVEL + mosaic * (WHITE_LEVEL - BLACK_LEVEL)).clip(0, WHITE_LEVEL)

    def fractions(values):
        return [part for value in np.ravel(values) for part in (round(value * 10000), 10000)]

    tags = {
        "Make": ("s", 0, "Test"),
        "Model": ("s", 0, "Sensor"),
        "CFARepeatPatternDim": ("H", 2, (2, 2)),
        "CFAPattern": ("B", 4, (0, 1, 1, 2)),
        "DNGVersion": ("B", 4, (1, 4, 0, 0)),
        "UniqueCameraModel": ("s", 0, "Test Sensor"),
        "BlackLevel": ("H", 1, BLACK_LEVEL),
        "WhiteLevel": ("H", 1, WHITE_LEVEL),
        "ColorMatrix1": ("2i", 9, fractions(SENSOR_FROM_SRGB @ SRGB_FROM_XYZ)),
        "AsShotNeutral": ("2I", 3, fractions(WHITE)),
        "CalibrationIlluminant1": ("H", 1, 21),
    }
    tifffile.imwrite(
        path,
        codes.astype(np.uint16),
        photometric="cfa",
        metadata=None,
        extratags=[(tifffile.TIFF.TAGS[name], *value, True) for name, value in tags.items()],
    )
    return path
