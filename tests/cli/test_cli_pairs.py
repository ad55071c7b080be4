# SPDX-License-Identifier: GPL-3.0-or-later
"""denoise --pairs and --pair-list give each photo its own flash frame."""

from pathlib import Path

import pytest
from cli_support import attempt, contents, exif, flash_of, refused, run, scene, with_noise, write

FIRED, OFF = 0x19, 0x10


def shoot(name, subject, flash, second):
    clean = scene(seed=subject)
    tags = exif(flash=flash, time=f"2020:01:02 03:{second // 60:02}:{second % 60:02}")
    pixels = flash_of(clean) if flash == FIRED else with_noise(clean, 0.05)
    write(f"card/{name}.jpg", pixels, quality=95, exif=tags)


def one_by_one(pairs):
    for photo, flash in pairs.items():
        guide = ["--flash", f"card/{flash}.jpg"] if flash else []
        run("denoise", f"card/{photo}.jpg", *guide, "-o", "expected/")
    return contents("expected")


@pytest.mark.parametrize("order", [(FIRED, OFF), (OFF, FIRED), (OFF, FIRED, FIRED, OFF)])
@pytest.mark.parametrize("seconds", [(0, 2, 60, 62), (0, 0, 0, 0)], ids=["timed", "by-name"])
def test_shots_pair_whichever_is_taken_first(order, seconds):
    shots = list(zip((8, 9, 10, 11), order * 2, seconds, strict=False))
    for number, flash, second in shots:
        shoot(f"IMG_{number}", number // 2, flash, second)
    run("denoise", "--pairs", "card", "-o", "out")
    pairs = {f"IMG_{n}": f"IMG_{n ^ 1}" for n, flash, _ in shots if flash == OFF}
    assert contents("out") == one_by_one(pairs)


def test_a_stray_shot_shifts_no_other_pair():
    shots = [(0, OFF, 0), (1, FIRED, 40), (1, OFF, 42), (2, FIRED, 90), (2, OFF, 93)]
    for name, shot in zip("edcba", shots, strict=True):
        shoot(name, *shot)
    run("denoise", "--pairs", "card", "-o", "out", says="e.jpg: No flash shot")
    assert contents("out") == one_by_one({"e": None, "c": "d", "a": "b"})


def test_a_file_without_exif_is_named_and_the_rest_are_done():
    write("card/bare.jpg", scene())
    assert "--pair-list" in refused("denoise", "--pairs", "card", "-o", "out")
    shoot("a", 0, OFF, 0)
    shoot("b", 0, FIRED, 1)
    result = attempt("denoise", "--pairs", "card", "-o", "out")
    assert result.returncode == 1 and "bare.jpg" in result.stderr
    assert contents("out") == one_by_one({"a": "b"})


def test_a_list_reads_the_same_as_any_program_saves_it():
    for subject, (photo, flash) in enumerate([("a", "b"), ("é 1", "é, 2")]):
        shoot(photo, subject, OFF, 0)
        shoot(flash, subject, FIRED, 0)
    expected = one_by_one({"a": "b", "é 1": "é, 2"})
    lists = [
        'a.jpg,b.jpg\né 1.jpg,"é, 2.jpg"'.encode(),
        '"a.jpg", "b.jpg"\r\r"é 1.jpg", "é, 2.jpg"\r'.encode(),
        "photo;flash\r\na.jpg;b.jpg\r\né 1.jpg;é, 2.jpg\r\n;\r\n".encode("utf-8-sig"),
        'No,Flash,Photo,Note\n1,b.jpg,a.jpg,\n2,"é, 2.jpg",é 1.jpg,"a ""b"""\n'.encode(),
        "# Saturday\r\na.jpg\tb.jpg\r\né 1.jpg\té, 2.jpg\r\n".encode("utf-16"),
    ]
    for number, text in enumerate(lists):
        Path("card/pairs.csv").write_bytes(text)
        run("denoise", "--pair-list", "card/pairs.csv", "-o", f"out{number}")
        assert contents(f"out{number}") == expected
    run("denoise", "card", "--pair-list", Path("card/pairs.csv").rename("list"), "-o", "out")
    assert contents("out") == expected


def test_an_empty_flash_cell_means_alone():
    shoot("a", 0, OFF, 0)
    Path("list").write_text("card/a.jpg,\n")
    run("denoise", "--pair-list", "list", "-o", "out")
    assert contents("out") == one_by_one({"a": None})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"a.jpg,b.jpg\nc.jpg,d.jpg,e.jpg\n", "Line 2"),
        (b"photo,flash\n", "no pair"),
        (b"\xe9.jpg,b.jpg\n", "UTF-8"),
        (b"a.jpg\n", "Line 1"),
    ],
)
def test_a_list_that_cannot_be_read_says_why(text, cause):
    Path("list").write_bytes(text)
    assert cause in refused("denoise", "--pair-list", "list", "-o", "out")
