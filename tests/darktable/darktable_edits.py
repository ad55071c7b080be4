# SPDX-License-Identifier: GPL-3.0-or-later
"""History steps, and the XMP sidecars that hold them."""

import dataclasses
import hashlib
import re
import struct
from pathlib import Path

NOISE_SLIDERS = {"iso": 3200, "amount": 1, "luma": 1, "chroma": 1, "grain_size": 1}
NOISE_SLIDERS |= {"shadows": 1, "midtones": 1, "highlights": 1}
DENOISE_SLIDERS = {"strength": 1, "luma": 1, "chroma": 1, "flash_detail": 1}
# darktable's numbers for its module orders.
CUSTOM_ORDER, LEGACY_ORDER, RAW_ORDER, JPEG_ORDER = 0, 1, 4, 5
MASK_GROUP, MASK_CIRCLE = 101, 102
FIXTURES = Path(__file__).parent / "fixtures"
# Written out, as darktable stores it for an image with two instances of camera noise.
[ORDER_OF_TWO] = re.findall('iop_order_list="(.*)"', (FIXTURES / "photo.jpg.xmp").read_text())


@dataclasses.dataclass(frozen=True)
class Step:
    operation: str
    version: int
    params: bytes
    instance: int = 0
    blend: bytes = b""

    def but(self, **changes):
        return dataclasses.replace(self, **changes)

    def blended(self, opacity=100, masked=False):
        """masked: through a circle in the middle of the image, which write_sidecar() adds."""
        mode, mask = (3, MASK_GROUP) if masked else (1, 0)
        head = struct.pack("<3i2f2i", mode, 4, 0x18, 0, opacity, 0, mask).ljust(68, b"\0")
        return self.but(blend=(head + struct.pack("<64f", *[0, 0, 1, 1] * 16)).ljust(420, b"\0"))


def noise(camera=1, seed=7, fixed_seed=True, keep_tones=True, profile="", model=1, **sliders):
    values = [*(NOISE_SLIDERS | sliders).values(), keep_tones, False, fixed_seed, seed]
    texts = [b"reference.jpg" if profile else b"", profile.encode()]
    return Step("cameranoise", 1, struct.pack("<2i8f4i256s4096s", model, camera, *values, *texts))


def denoise(photo=None, flash=None, align=True, **sliders):
    """The flash frame is recorded as chosen for photo."""
    digest = hashlib.md5(photo.read_bytes()).hexdigest() if flash else ""
    texts = [digest.encode(), b"", flash.name.encode() if flash else b""]
    values = (DENOISE_SLIDERS | sliders).values()
    return Step("flashdenoise", 1, struct.pack("<i4fi36s36s4096s", 1, *values, align, *texts))


def exposure(stops):
    return Step("exposure", 6, struct.pack("<i4fi", 0, 0, stops, 50, -4, 0))


def crop(left, top, right, bottom):
    """In fractions of the image."""
    return Step("crop", 1, struct.pack("<4f2i", left, top, right, bottom, 0, 0))


def _item(**attributes):
    texts = {
        name: value.hex() if isinstance(value, bytes) else value
        for name, value in attributes.items()
    }
    return "<rdf:li " + " ".join(f'darktable:{name}="{v}"' for name, v in texts.items()) + "/>"


def _shapes(number):
    circle = struct.pack("<4f", 0.5, 0.5, 0.25, 0.02)
    group = struct.pack("<3if", MASK_CIRCLE, MASK_GROUP, 3, 1)
    common = {"mask_num": number, "mask_version": 6, "mask_nb": 1, "mask_src": bytes(8)}
    return [
        _item(mask_id=MASK_CIRCLE, mask_type=1, mask_name="circle", mask_points=circle, **common),
        _item(mask_id=MASK_GROUP, mask_type=4, mask_name="group", mask_points=group, **common),
    ]


def write_sidecar(image: Path, steps, order=JPEG_ORDER, order_list=None):
    if not order_list and any(step.instance for step in steps):
        order_list = ORDER_OF_TWO
    history, masks = [], []
    for number, step in enumerate(steps):
        blend = {"blendop_version": 13, "blendop_params": step.blend} if step.blend else {}
        history.append(
            _item(
                num=number,
                operation=step.operation,
                enabled=1,
                modversion=step.version,
                params=step.params,
                multi_name="",
                multi_priority=step.instance,
                **blend,
            )
        )
        if step.blend[:1] == b"\3":
            masks = _shapes(number)
    listed = f'darktable:iop_order_list="{order_list}"' if order_list else ""
    image.with_name(image.name + ".xmp").write_text(f"""<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/"
 darktable:xmp_version="5" darktable:auto_presets_applied="1"
 darktable:history_end="{len(steps)}" darktable:iop_order_version="{order}" {listed}>
<darktable:masks_history><rdf:Seq>{"".join(masks)}</rdf:Seq></darktable:masks_history>
<darktable:history><rdf:Seq>{"".join(history)}</rdf:Seq></darktable:history>
</rdf:Description></rdf:RDF></x:xmpmeta>
""")
    return image
