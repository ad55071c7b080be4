# SPDX-License-Identifier: GPL-3.0-or-later
"""Damaged files, full disks, kills and limits: nothing is lost, and the cause is named."""

import os
import resource
import struct
import subprocess
import time
import zlib
from pathlib import Path

import numpy as np
import pytest
from cli_support import (
    CHECKOUT,
    NOISE,
    PROGRAM,
    attempt,
    contents,
    exif,
    read,
    refused,
    run,
    scene,
    vips,
    with_noise,
    write,
)

MB = 1 << 20


def capped(**limits):
    def apply():
        for name, value in limits.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (value, value))

    return {"preexec_fn": apply}


@pytest.fixture
def old_output():
    Path("out").mkdir()
    Path("out/o.png").write_text("old")


@pytest.mark.threads
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("extension", ["jpg", "png", "tif", "webp"])
def test_a_cut_off_file_is_refused(photo, old_output, extension, threads):
    path = write(f"cut.{extension}", with_noise(scene(200, 300)), np.uint8)
    os.truncate(path, path.stat().st_size * 3 // 4)
    for words in [*NOISE, path], ["denoise", photo, "--flash", path]:
        assert path.name in refused(*words, "-o", "out/o.png", "--threads", threads)
    assert path.name in refused("match", path, "-o", "out/profile", "--threads", threads)
    assert contents("out") == {"o.png": b"old"}


@pytest.mark.parametrize(("command", "model"), [("noise", "noise"), ("denoise", "denoise")])
def test_weights_load_by_path_unless_damaged(photo, old_output, command, model):
    weights = (CHECKOUT / f"models/{model}.safetensors").read_bytes()
    Path("whole").write_bytes(weights)
    Path("cut").write_bytes(weights[:-100])
    assert "cut is damaged" in refused(command, photo, "--weights", "cut", "-o", "out/o.png")
    assert contents("out") == {"o.png": b"old"}
    run(command, photo, "--weights", "whole", "-o", "by-path.png")
    run(command, photo, "-o", "built-in.png")
    assert np.array_equal(read("by-path.png"), read("built-in.png"))


def test_an_unwritable_output_is_named(photo):
    assert "nowhere/o.png" in refused(*NOISE, photo, "-o", "nowhere/o.png")
    assert "photo.png/" in refused(*NOISE, photo, "-o", "photo.png/folder/")
    os.mkfifo("pipe.png")
    assert "pipe.png" in refused(*NOISE, photo, "-o", "pipe.png")


def test_a_read_only_output_is_left_alone(photo, old_output):
    Path("out/o.png").chmod(0o444)
    plain_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    assert "Permission denied" in refused(*NOISE, photo, "-o", "out/o.png", under=plain_user)
    assert contents("out") == {"o.png": b"old"}


def test_a_replaced_output_keeps_its_permissions_and_links(photo, old_output):
    Path("out/o.png").chmod(0o600)
    Path("link.png").symlink_to("out/o.png")
    run(*NOISE, photo, "-o", "link.png")
    assert Path("link.png").is_symlink() and read("out/o.png").shape == (64, 96, 3)
    assert Path("out/o.png").stat().st_mode & 0o777 == 0o600


@pytest.mark.threads
@pytest.mark.parametrize("extension", ["jpg", "png", "tif", "webp", "avif"])
def test_a_full_disk_harms_nothing_however_late(extension):
    source = write("in.jpg", scene(), exif=exif(camera=("Canon", "EOS"), lens="x" * 2000))
    target = Path(f"out/o.{extension}")
    run(*NOISE, source, "-o", "out/", "--format", extension)
    size = Path(f"out/in.{extension}").rename(target).stat().st_size
    target.write_text("old")
    for room in 0, size // 2, size - 1:
        # ThreadSanitizer would meet the limit first, with a temporary file of its own.
        limits = capped(FSIZE=room) | {"env": {"TMPDIR": "/nonexistent"}}
        assert target.name in refused(*NOISE, source, "-o", target, **limits)
        assert contents("out") == {target.name: b"old"}


def has_written(process, folder):
    try:
        links = list(Path(f"/proc/{process.pid}/fd").iterdir())
        return any(folder in link.readlink().parents and link.stat().st_size for link in links)
    except FileNotFoundError:
        return False


def test_a_kill_leaves_no_half_file(old_output):
    vips("black", "in.png", 6000, 4000, "--bands", 3)
    with subprocess.Popen([PROGRAM, *NOISE, "in.png", "-o", "out/o.png", "--threads=2"]) as process:
        while not has_written(process, Path("out").resolve()):
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    assert contents("out") == {"o.png": b"old"}


def png_claiming(width, height):
    data = bytearray(write("claim.png", scene()).read_bytes())
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    Path("claim.png").write_bytes(data)
    return "claim.png"


def jpeg_claiming(width, height):
    data = bytearray(write("claim.jpg", scene(), progressive=True).read_bytes())
    size = data.index(b"\xff\xc2") + 5
    data[size : size + 4] = struct.pack(">HH", height, width)
    Path("claim.jpg").write_bytes(data)
    return "claim.jpg"


@pytest.mark.release
@pytest.mark.parametrize("claiming", [png_claiming, jpeg_claiming])
def test_past_a_gigapixel_is_refused_at_once(photo, claiming):
    path = claiming(40000, 25001)
    for words in ["noise", path], ["denoise", photo, "--flash", path]:
        assert "1 gigapixel" in refused(*words, "-o", "o.png", **capped(DATA=300 * MB, CPU=3))
    assert "1 gigapixel" in refused("match", path, "-o", "p", **capped(DATA=300 * MB, CPU=3))


@pytest.mark.release
def test_too_little_memory_is_an_error_and_not_a_crash():
    path = png_claiming(30000, 30000)
    assert "memory" in refused("noise", path, "-o", "o.png", **capped(DATA=300 * MB))


def peak_memory(*arguments):
    result = attempt(*arguments, "--threads", "2", under=["/usr/bin/time", "-f", "%M"])
    assert result.returncode == 0, result.stderr
    return int(result.stderr.splitlines()[-1]) * 1024


@pytest.mark.release
def test_noise_on_240_megapixels_needs_little_more_than_the_image():
    vips("black", "in.jpg", 20000, 12000, "--bands", 3)
    assert peak_memory(*NOISE, "in.jpg", "-o", "out.jpg") < 20000 * 12000 * 3 + 300 * MB
    Path("out.jpg").unlink()


@pytest.mark.release
def test_denoising_a_very_wide_pair_needs_little_more_than_the_images():
    vips("replicate", write("tile.png", scene(500, 400)), "in.jpg", 40, 1)
    peak = peak_memory("denoise", "in.jpg", "--flash", "in.jpg", "-o", "out.jpg")
    assert peak < 3 * 20000 * 400 * 3 + 300 * MB
