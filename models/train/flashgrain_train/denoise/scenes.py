# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes training scenes: a clean photo, its noisy version, and perhaps a flash frame."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from numpy.random import Generator
from torch import Tensor

from flashgrain_train import core
from flashgrain_train.denoise import bayer, bridge, degrade, leaves, optics
from flashgrain_train.denoise.images import SCENE, Images, Pixels

Noise = Callable[[Generator, Tensor], Tensor]

# How often each kind of noise is drawn, without a flash frame and with one.
SHARES = {
    "gaussian": (0.62, 0.62),
    "camera": (0.07, 0.05),
    "processed": (0.13, 0.08),
    "raw": (0.08, 0.21),
    "real": (0.08, 0.02),
    "none": (0.02, 0.02),
}
# A flash frame can save a noisier photo.
USUAL_SIGMAS = (50, 70)
UNBOUNDED_SHARES = {"gaussian": 0.02, "raw": 0.08, "none": 0.25}
DARK_SHARES = {"camera": 0.6, "processed": 0.15, "raw": 0.08, "none": 0.2}
ENLARGED_SHARES = {"gaussian": 0.06, "raw": 0.15}
MONOCHROME_SHARE = 0.025
LEAVES_SHARE = 0.08
CROP_CANDIDATES = 5


@dataclass
class Scene:
    clean: Tensor
    noisy: Tensor
    flash: Tensor | None


def features(noisy: Tensor, flash: Tensor | None) -> Tensor:
    """The network's planes: the photo, then the flash frame about grey and the two fits."""
    if flash is None:
        return noisy
    planes = torch.cat([noisy, flash - 0.5, torch.empty(6, *noisy.shape[1:])]).contiguous()
    frames = [core.opaque(frame.permute(1, 2, 0).numpy()) for frame in (noisy, flash)]
    buffers = [ctypes.byref(core.buffer(frame)) for frame in frames]
    if not bridge.call("bridge_consistent_flash", *buffers, planes[6:]):
        raise MemoryError
    return planes


def _crop(rng: Generator, images: list[Pixels], size: int = SCENE) -> Tensor:
    image = images[rng.integers(len(images))]
    y, x = (rng.integers(extent - size + 1) for extent in image.shape[:2])
    return torch.from_numpy(image[y : y + size, x : x + size]).permute(2, 0, 1)


def _turned(rng: Generator, crop: Tensor) -> Tensor:
    crop = crop.rot90(int(rng.integers(4)), (1, 2))
    return (crop.flip(1) if rng.random() < 0.5 else crop).contiguous() / 255


def _source(rng: Generator, images: list[Pixels], enlarge: bool) -> Tensor:
    """Today's sensors outresolve their lenses, so some scenes are enlarged."""
    size = int(rng.integers(110, 230)) if enlarge else SCENE
    crops = [_crop(rng, images, size) for _ in range(CROP_CANDIDATES)]
    crop = _turned(rng, crops[optics.favour_detail(rng, [crop[:3] / 255 for crop in crops])])
    if enlarge:
        crop = optics.resize(crop, SCENE, "bicubic")
    # There are few photos, and a network that sees them unchanged learns them by heart.
    if rng.random() < 0.6:
        crop = optics.turn_and_squeeze(rng, crop)
    if rng.random() < 0.4:
        crop = torch.lerp(crop.mean(), crop, optics.log_uniform(rng, 1, 1.8))
    if len(crop) == 3 and rng.random() < 0.02:
        crop = 1 - crop
    if rng.random() < 0.1:
        crop = crop.unflatten(0, (-1, 3))[:, rng.permutation(3)].flatten(0, 1)
    return (optics.recolour(rng, crop) if rng.random() < 0.25 else crop).clamp(0, 1)


def _simulated_flash(rng: Generator, surface: Tensor) -> Tensor:
    flash = optics.relight(rng, surface, 0.25, 0.08)
    if rng.random() < 0.35:
        flash *= optics.rim_shadows(rng, surface)
    if rng.random() < 0.4:
        flash *= optics.shadows(rng, SCENE, optics.log_uniform(rng, 8, 300))
    if rng.random() < 0.25:
        flash += optics.glints(rng, SCENE)
    return flash


def _lit_pair(rng: Generator, images: Images, enlarge: bool, guided: bool) -> tuple[Tensor, Tensor]:
    if not images.held_out and rng.random() < LEAVES_SHARE:
        palette, texture = (_source(rng, images.photos, False) for _ in range(2))
        ambient, flash = leaves.lit_pair(rng, palette, texture)
        return ambient, optics.relight(rng, flash, 0.25, 0.08)
    if rng.random() < (0.55 if guided else 0.28):
        ambient, flash = _source(rng, images.flash_pairs, enlarge).split(3)
        if guided and rng.random() < 0.15:
            flash = flash * optics.shadows(rng, SCENE, optics.log_uniform(rng, 30, 300))
        if rng.random() < 0.2:
            ambient, flash = flash, ambient
        # These pairs were shot in the dark, but a flash usually adds to the light that is there.
        return ambient, torch.lerp(flash, ambient, max(0, rng.uniform(-0.7, 0.6)))
    ambient = surface = _source(rng, images.photos, enlarge)
    if rng.random() < 0.4:
        ambient = ambient * optics.shadows(rng, SCENE, optics.log_uniform(rng, 2, 25))
    if rng.random() < 0.1:
        ambient = ambient + optics.glints(rng, SCENE)
    flash = _simulated_flash(rng, surface) if guided else surface
    return optics.relight(rng, ambient, 0.2, 0.03), flash


def _develop(rng: Generator, image: Tensor, cast: float, least_gain: float) -> Tensor:
    gain = optics.log_uniform(rng, least_gain, 1) if rng.random() < 0.2 else rng.uniform(0.8, 1.2)
    image = image * gain * (optics.normal(rng, 3, 1, 1) * rng.exponential(cast)).exp()
    return optics.tone_curve(image, optics.log_uniform(rng, 0.8, 1.3))


def _shoot_flash(rng: Generator, images: Images, flash: Tensor) -> Tensor:
    """Everything that can be wrong with a flash frame."""
    fault = rng.random()
    if fault < 0.06:
        flash = _source(rng, images.photos if rng.random() < 0.6 else images.flash_pairs, False)[:3]
    elif fault < 0.12:
        moved = optics.smooth_field(rng, SCENE, 4) > 0.5
        flash = torch.where(moved, flash.roll(int(rng.integers(8, 90)), 2), flash)
    elif fault < 0.16:
        flash = flash * (0.03 + 0.97 * (optics.smooth_field(rng, SCENE, 3) < 0.2))
    if rng.random() < 0.8:
        flash = optics.displace(rng, flash)
    focus = rng.random()
    if focus < 0.35:
        flash = (optics.shake if focus < 0.12 else optics.sharpen)(rng, flash)
    flash = _develop(rng, flash, 0.05, 0.4)
    if rng.random() < 0.1:
        flash = degrade.processed(rng, flash)
    else:
        flash += optics.normal(rng, 1, SCENE, SCENE) * (rng.uniform(0, 2.5) / 255)
    if rng.random() < 0.08:
        flash = degrade.hot_pixels(rng, flash)
    if rng.random() < 0.05:
        flash[:, :, : rng.integers(8, 100)] = rng.choice([0, 0.5])
    return optics.jpeg(rng, flash, 75) if rng.random() < 0.25 else optics.quantise(flash)


def real_scene(rng: Generator, images: Images, guided: bool) -> Scene:
    clean, noisy = _turned(rng, _crop(rng, images.noisy_pairs)).split(3)
    flash = _shoot_flash(rng, images, _simulated_flash(rng, clean)) if guided else None
    return Scene(clean, noisy, flash)


def _noise(kind: str, guided: bool) -> Noise:
    noises: dict[str, Noise] = {
        "gaussian": partial(degrade.gaussian, USUAL_SIGMAS[guided]),
        "camera": degrade.camera,
        "processed": degrade.processed,
        "none": degrade.nothing,
    }
    return noises[kind]


def _shaken_share(kind: str, guided: bool) -> float:
    if guided and kind != "raw":
        return 0.6
    return 0.12 if kind == "gaussian" else 0.35


def simulated_scene(
    rng: Generator, images: Images, kind: str, guided: bool, noise: Noise | None = None
) -> Scene:
    """noise replaces the kind's own."""
    enlarge = rng.random() < ENLARGED_SHARES.get(kind, 0.4)
    clean, flash = _lit_pair(rng, images, enlarge, guided)
    if rng.random() < _shaken_share(kind, guided):
        clean = optics.shake(rng, clean)
    if rng.random() < 0.2:
        clean = optics.sharpen(rng, clean)
    if rng.random() < DARK_SHARES.get(kind, 0):
        clean = clean * optics.log_uniform(rng, 0.08, 0.4)
    clean = optics.quantise(_develop(rng, clean, 0.06, 0.3))
    if rng.random() < UNBOUNDED_SHARES.get(kind, 0):
        clean = _unbounded(rng, clean)
    camera = bayer.Camera(rng, SCENE) if kind == "raw" else None
    if camera:
        clean, noisy = camera.shoot(rng, clean), camera.at_high_iso(rng, clean)
    else:
        noisy = (noise or _noise(kind, guided))(rng, clean)
    if noisy is not clean and rng.random() < 0.1:
        noisy = degrade.hot_pixels(rng, noisy)
    if not guided:
        return Scene(clean, noisy, None)
    flash = _shoot_flash(rng, images, flash)
    return Scene(clean, noisy, camera.at_low_iso(rng, flash) if camera else flash)


def _unbounded(rng: Generator, image: Tensor) -> Tensor:
    """Highlights above white and colours outside sRGB, as a raw developer's pipeline has."""
    grey = image.mean(0, keepdim=True)
    image = torch.lerp(grey, image, rng.uniform(1, 2.5)) * optics.log_uniform(rng, 1, 3)
    return torch.where(image < 0, image * rng.uniform(1, 4), image).clamp(-1.6, 3)


def _monochrome(scene: Scene) -> Scene:
    def grey(image: Tensor) -> Tensor:
        return (0.25 * image[0] + 0.65 * image[1] + 0.1 * image[2]).repeat(3, 1, 1)

    return Scene(
        grey(scene.clean), grey(scene.noisy), None if scene.flash is None else grey(scene.flash)
    )


def random_scene(rng: Generator, images: Images, guided: bool) -> Scene:
    kind = str(rng.choice(list(SHARES), p=[shares[guided] for shares in SHARES.values()]))
    if kind == "real":
        scene = real_scene(rng, images, guided)
    else:
        scene = simulated_scene(rng, images, kind, guided)
    return _monochrome(scene) if rng.random() < MONOCHROME_SHARE else scene
