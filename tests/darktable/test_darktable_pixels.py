# SPDX-License-Identifier: GPL-3.0-or-later
"""What both modules must do with colour, odd values and odd sizes."""

import darktable_edits as edits
import numpy as np
import pytest
import tifffile
from darktable_edits import JPEG_ORDER, LEGACY_ORDER, RAW_ORDER, write_sidecar
from darktable_host import flashgrain
from darktable_pictures import encoded, flash_pair, icc_profile, linear, psnr, read, write_pair

SRGB = [(0.64, 0.33), (0.3, 0.6), (0.15, 0.06)]
DISPLAY_P3 = [(0.68, 0.32), (0.265, 0.69), (0.15, 0.06)]
REC_2020 = [(0.708, 0.292), (0.17, 0.797), (0.131, 0.046)]
DIM = flash_pair()[0]
both = pytest.mark.parametrize("step", [edits.noise(), edits.denoise()], ids=["noise", "denoise"])


def to_xyz(primaries):
    columns = np.array([[x / y, 1, (1 - x - y) / y] for x, y in [*primaries, (0.3127, 0.329)]]).T
    return columns[:, :3] * np.linalg.solve(columns[:, :3], columns[:, 3])


def write_light(path, light):
    """darktable takes a PFM file for linear light with sRGB's primaries."""
    height, width, _ = light.shape
    path.write_bytes(f"PF\n{width} {height}\n-1.0\n".encode() + light[::-1].astype("<f4").tobytes())
    return path


@both
def test_one_picture_gives_one_result_however_it_is_stored(darktable, tmp_path, step):
    images = [write_sidecar(write_light(tmp_path / "linear.pfm", linear(DIM)), [step])]
    stores = [(DISPLAY_P3, JPEG_ORDER), (REC_2020, JPEG_ORDER)]
    stores += [(SRGB, order) for order in (JPEG_ORDER, RAW_ORDER, LEGACY_ORDER)]
    for number, (primaries, order) in enumerate(stores):
        values = encoded(linear(DIM) @ np.linalg.solve(to_xyz(primaries), to_xyz(SRGB)).T)
        path = tmp_path / f"{number}.tif"
        codes = np.rint(values.clip(0, 1) * 65535).astype(np.uint16)
        tifffile.imwrite(path, codes, iccprofile=icc_profile(primaries))
        images.append(write_sidecar(path, [step], order))
    first, *others = darktable.export(*images)
    assert psnr(first, DIM) < 35
    assert [round(psnr(first, other)) for other in others if psnr(first, other) < 45] == []


@pytest.mark.parametrize("step", [edits.noise(iso=400), edits.denoise()], ids=["noise", "denoise"])
def test_highlights_and_colours_outside_srgb_survive(darktable, tmp_path, step):
    patches = np.array([[[8, 6, 5], [-0.05, 0.5, 0.1], [0.2, 0.2, 0.2]]])
    light = patches.repeat(96, axis=0).repeat(96, axis=1)
    image = write_sidecar(write_light(tmp_path / "light.pfm", light), [step])
    [result] = darktable.export(image, space="LIN_REC709")
    means = result.reshape(96, 3, 96, 3)[16:80, :, 16:80].mean(axis=(0, 2))
    assert means == pytest.approx(patches[0], rel=0.1, abs=0.015)


@both
def test_a_pixel_that_is_not_finite_harms_no_other(darktable, tmp_path, step):
    light = linear(DIM)
    damaged = light.copy()
    damaged[40, 50], damaged[100, 120] = np.nan, np.inf
    expected, result = darktable.export(
        *(
            write_sidecar(write_light(tmp_path / f"{number}.pfm", each), [step])
            for number, each in enumerate([light, damaged])
        )
    )
    result[40, 50], result[100, 120] = expected[40, 50], expected[100, 120]
    assert np.isfinite(result).all() and psnr(result, expected) > 50


def test_tiny_images(darktable, tmp_path):
    """darktable pads a side under 16 pixels with whatever memory held, so those only run."""
    pairs = [
        write_pair(tmp_path, *size, names=[f"{name}{size}" for name in ("photo", "flash")])
        for size in [(16, 16), (17, 40), (40, 17), (1, 1), (1, 40), (7, 5)]
    ]
    results = darktable.export(*(write_sidecar(pair[0], [edits.denoise(*pair)]) for pair in pairs))
    for (photo, flash), result in zip(pairs[:3], results, strict=False):
        expected = flashgrain("denoise", photo, photo.with_suffix(".png"), flash=flash)
        assert psnr(result, read(expected)) > 50
