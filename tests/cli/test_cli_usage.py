# SPDX-License-Identifier: GPL-3.0-or-later
"""Help, wrong command lines, and what a user sees while the command works."""

import os
import pty
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from cli_support import CHECKOUT, NOISE, PROGRAM, attempt, listing, read, refused, run, scene, write

COMMANDS = ["noise", "denoise", "match"]


def options_of(command):
    return set(re.findall(r"^ +(?:-\w, )?(--[\w-]+)", run(command, "--help"), re.MULTILINE))


def test_help_names_every_command():
    assert all(f"\n  {name} " in run("--help") for name in [*COMMANDS, "cameras"])
    assert re.fullmatch(r"flashgrain \d+\.\d+\.\d+\n", run("--version"))
    assert attempt().returncode == 2


def test_cameras_are_the_five_phones_and_generic_looks():
    ids = [line.split()[0] for line in run("cameras", "--threads", "2").splitlines()]
    assert ids[:5] == ["iphone-7", "pixel", "galaxy-s6", "nexus-6", "lg-g4"]
    assert ids[5:] and all(name.startswith("generic") for name in ids[5:])


@pytest.mark.parametrize("command", COMMANDS)
def test_manuals_name_every_option(command):
    options = options_of(command) - {"--help"}
    assert len(options) > 3
    for page in ("cli/flashgrain.1", "docs/command.md"):
        text = (CHECKOUT / page).read_text().replace("\\-", "-")
        assert not options - set(re.findall(r"--[\w-]+", text)), page


@pytest.mark.parametrize("command", COMMANDS)
def test_examples_in_help_use_options_that_exist(command):
    examples = re.findall(r"^  flashgrain (\w+) (.* -o .*)", run(command, "--help"), re.MULTILINE)
    assert len(examples) >= 2
    for name, rest in examples:
        assert set(re.findall(r"--[\w-]+", rest)) <= options_of(name)


def test_man_page_has_no_warning():
    page = subprocess.run(
        ["man", "--warnings", "-l", CHECKOUT / "cli/flashgrain.1"], capture_output=True, text=True
    )
    assert "denoise" in page.stdout and not page.stderr


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        (["de"], ["denoise"]),
        (["noise", "--gr"], ["--grain-size"]),
        (["denoise", "--pa"], ["--pairs", "--pair-list"]),
        (["noise", "--camera", "pi"], ["pixel"]),
        (["noise", "--camera", "=", "pi"], ["pixel"]),
        (["noise", "photo"], []),
    ],
)
def test_completion(typed, offered):
    script = f"""source {shlex.quote(str(CHECKOUT / "cli/completion.bash"))}
        COMP_WORDS=({shlex.join([PROGRAM, *typed])}) COMP_CWORD={len(typed)}
        _flashgrain; echo "${{COMPREPLY[@]}}" """
    assert subprocess.check_output(["bash", "-c", script], text=True).split() == offered


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("blur photo.png", "blur"),
        ("noise photo.png --colour", "--colour"),
        ("noise", "at least one"),
        ("noise photo.png --camera leica", "leica"),
        ("noise photo.png --iso fast", "fast"),
        ("noise photo.png --iso 50", "100"),
        ("noise photo.png --iso 400-", "400-"),
        ("noise photo.png --amount nan", "nan"),
        ("noise photo.png --amount 1x", "1x"),
        ("noise photo.png --amount=", "--amount"),
        ("noise photo.png --seed -1", "-1"),
        ("noise photo.png --seed 4294967296", "4294967296"),
        ("noise photo.png --threads -2", "-2"),
        ("noise photo.png --jpeg-quality 101", "101"),
        ("noise photo.png --format jpg", "--format"),
        ("noise photo.png --profile missing", "missing"),
        ("noise photo.png --profile photo.png", "photo.png"),
        ("noise photo.png --profile notes.txt", "notes.txt"),
        ("noise photo.png --profile notes.txt --iso 400", "one or the other"),
        ("noise photo.png --weights notes.txt", "notes.txt"),
        ("denoise photo.png --weights notes.txt", "notes.txt"),
        ("denoise photo.png --weights missing", "missing"),
        ("denoise photo.png --strength 9", "--strength"),
        ("denoise photo.png --flash missing.png", "missing.png"),
        ("denoise photo.png --flash notes.txt", "notes.txt"),
        ("denoise photo.png --flash photo.png --pairs", "--pairs"),
        ("denoise missing.png", "missing.png"),
        ("denoise notes.txt", "not an image"),
        ("denoise empty.png", "empty.png"),
        ("denoise shot.NEF", "darktable"),
        ("match photo.png", "profile"),
    ],
)
def test_a_mistake_gets_one_line_and_harms_nothing(photo, line, cause):
    Path("notes.txt").write_text("Not an image, a profile or a model.\n")
    Path("empty.png").touch()
    write("shot.tif", scene()).rename("shot.NEF")
    Path("out.png").write_text("old")
    before = listing()
    assert cause in refused(*line.split(), "-o", "out.png")
    assert Path("out.png").read_text() == "old"
    assert listing() == before


def test_an_output_is_needed_in_a_known_format(photo):
    assert "-o" in refused("noise", photo)
    assert ".png" in refused("noise", photo, "-o", "out.xyz")


def test_decimal_point_and_comma_agree_in_any_locale(photo, german):
    run(*NOISE, photo, "--amount", "0.5", "-o", "plain.png")
    for number, env in [("0,5", german), ("0.5", german), ("0,5", None)]:
        run(*NOISE, photo, "--amount", number, "-o", "out.png", env=env)
        assert (read("out.png") == read("plain.png")).all()


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_file_names_stay_text(locale):
    names = ["é à ü", "写真", 'it\'s "q"', "$(touch x)`y`", "a[Q=1]", "%s%n", "-o", "a\nb"]
    names = [f"{name}.png" for name in [*names, os.fsdecode(b"latin\xe9")]]
    for name in names:
        write(name, scene())
    run(*NOISE, "-o", "résultat 一", "--", *names, env={"LC_ALL": locale})
    assert listing("résultat 一") == sorted(names)
    assert "gone?.png" in refused("noise", "gone\n.png", "-o", "out.png")


@pytest.mark.parametrize(("options", "has_bar"), [([], True), (["--quiet"], False)])
def test_a_terminal_gets_a_progress_bar(photo, options, has_bar):
    terminal, screen = pty.openpty()
    subprocess.run([PROGRAM, "noise", photo, "-o", "out.png", *options], stderr=screen, check=True)
    os.write(screen, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(terminal, 4096)
    os.close(terminal)
    os.close(screen)
    assert (b"#] 100% photo.png" in shown) == has_bar
