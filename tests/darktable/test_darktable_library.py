# SPDX-License-Identifier: GPL-3.0-or-later
"""What darktable stores: our edits last, and other images stay as they are."""

import re
import shutil

import darktable_edits as edits
import numpy as np
from darktable_edits import CUSTOM_ORDER, FIXTURES, LEGACY_ORDER, ORDER_OF_TWO, write_sidecar
from darktable_host import PROGRAM, Darktable
from darktable_pictures import linear, psnr, scene, write_pair, write_photo, write_raw
from darktable_window import Window

OURS = "operation IN ('cameranoise', 'flashdenoise')"
STOCK_ORDER = re.sub(r"(cameranoise|flashdenoise),\d,", "", ORDER_OF_TWO)
SWAPPED_ORDER = STOCK_ORDER.replace("bloom,0,colorize,0", "colorize,0,bloom,0")


def sidecar(image):
    return image.with_name(image.name + ".xmp").read_text()


def test_the_fixture_opens_whole(with_library, tmp_path):
    """darktable 5.0.1 and Flashgrain 1.0 wrote it in the darkroom. Never write it again."""
    saved = shutil.copytree(FIXTURES, tmp_path / "saved") / "photo.jpg"
    [result] = with_library.export(saved)
    assert "Trouble" not in with_library.log
    [*_, (matched,)] = with_library.query(
        f"SELECT op_params FROM history WHERE {OURS} ORDER BY num"
    )
    profile = re.search(rb"\[Flashgrain[^\0]*", matched)[0].decode()

    again = shutil.copytree(FIXTURES, tmp_path / "again") / "photo.jpg"
    steps = [
        edits.denoise(again, again.with_name("flash.jpg"), strength=0.75),
        edits.noise(iso=1600),
        edits.noise(seed=0, fixed_seed=False, profile=profile, amount=0.5).but(instance=1),
    ]
    assert psnr(result, *with_library.export(write_sidecar(again, steps))) > 70


def test_edits_come_back_after_darktable_erased_them(with_library, tmp_path):
    photo, flash = write_pair(tmp_path)
    steps = [edits.denoise(photo, flash), edits.noise(iso=100), edits.exposure(0.5)]
    steps += [edits.noise(), edits.noise(seed=8).but(instance=1).blended(masked=True)]
    # The second instance is moved before the exposure.
    order = ORDER_OF_TWO.replace("cameranoise,1,", "").replace(
        ",exposure", ",cameranoise,1,exposure"
    )
    write_sidecar(photo, steps, CUSTOM_ORDER, order)
    write_sidecar(flash, [edits.noise(), edits.exposure(-0.5)])
    edited = with_library.export(photo, flash)

    def open_window(program):
        with Window(with_library, program=program) as window:
            window.lua("images = {photo = dt.database[1], flash = dt.database[2]}")
            window.edit("flash")
            window.edit("photo")
            results = [window.export("photo"), window.export("flash")]
            window.quit()
        return results

    assert max(map(psnr, open_window(PROGRAM), edited)) < 35
    assert with_library.query(f"SELECT * FROM history WHERE {OURS}") == []
    assert 'operation="cameranoise"' not in sidecar(photo) + sidecar(flash)

    assert min(map(psnr, open_window("darktable"), edited)) > 90
    from_sidecars = Darktable(with_library.folder).export(photo, flash)
    assert all(map(np.array_equal, from_sidecars, edited))


def test_an_edit_that_the_user_discards_stays_away(with_library, tmp_path):
    kept, discarded = (
        write_sidecar(write_photo(tmp_path / f"{name}.jpg", scene()), [edits.noise()])
        for name in "ab"
    )
    with_library.export(kept, discarded)
    with_library.export(kept, core=["--luacmd", "require('darktable').database[2]:reset()"])
    with_library.export(kept)
    assert with_library.query(f"SELECT imgid FROM history WHERE {OURS}") == [(1,)]


def test_without_the_modules_every_other_edit_is_intact(darktable, tmp_path):
    others = [edits.exposure(0.5).blended(masked=True), edits.crop(0, 0, 0.8, 0.8)]
    ours = [edits.denoise(), edits.noise(), edits.noise().but(instance=1)]
    mixed = write_sidecar(write_photo(tmp_path / "mixed.jpg", scene()), others + ours)
    plain = write_sidecar(write_photo(tmp_path / "plain.jpg", scene()), others)
    assert np.array_equal(*darktable.export_without_modules(mixed, plain))


def test_an_image_that_uses_neither_module_is_untouched(with_library, tmp_path):
    def develop(name, export):
        folder = tmp_path / name
        folder.mkdir()
        darktable = Darktable(with_library.folder, folder / "library.db", with_library.settings)
        darktable.settings["plugins/darkroom/workflow"] = "scene-referred (filmic)"
        photos = [write_photo(folder / f"{number}.jpg", scene()) for number in range(4)]
        step = edits.exposure(0.3)
        doubled = STOCK_ORDER.replace(",exposure,0", ",exposure,0,exposure,1")
        write_sidecar(photos[1], [step], LEGACY_ORDER)
        write_sidecar(photos[2], [step], CUSTOM_ORDER, SWAPPED_ORDER)
        write_sidecar(photos[3], [step, step.but(instance=1)], order_list=doubled)
        photos.append(write_raw(folder / "new.dng", linear(scene())))
        pixels = export(darktable, *photos)
        stored = [
            darktable.query(f"SELECT * FROM {table}") for table in ("module_order", "history")
        ]
        return pixels, stored

    pixels, stored = develop("ours", Darktable.export)
    stock_pixels, stock_stored = develop("stock", Darktable.export_without_modules)
    assert all(map(np.array_equal, pixels, stock_pixels))
    assert stored == stock_stored and len(stored[0]) == 5


def test_the_modules_find_their_places_in_an_order_made_without_them(darktable, tmp_path):
    usual, custom = (write_photo(tmp_path / f"{name}.jpg", scene()) for name in "ab")
    steps = [edits.denoise(), edits.noise()]
    write_sidecar(usual, steps)
    write_sidecar(custom, steps, CUSTOM_ORDER, SWAPPED_ORDER)
    assert np.array_equal(*darktable.export(usual, custom))
