# SPDX-License-Identifier: GPL-3.0-or-later
"""Folders in and out, training sets and their CSV list, resuming, and GNU parallel."""

import csv
import os
import re
import subprocess
from pathlib import Path

import pytest
from cli_support import (
    CHECKOUT,
    NOISE,
    PROGRAM,
    attempt,
    contents,
    flash_of,
    listing,
    read,
    refused,
    run,
    scene,
    write,
)

DRAW = ["noise", "--camera", "any", "--iso", "100-6400", "--seed", "1"]


@pytest.fixture
def clean():
    names = ["a", "b b", 'c,"c"', "=d", "é", "f\nf"]
    return [write(f"clean/{name}.png", scene(seed=i)) for i, name in enumerate(names)]


def rows_of(folder):
    with Path(folder, "noise.csv").open(newline="") as rows:
        return list(csv.DictReader(rows))


def test_a_folder_gives_its_images_in_any_letter_case():
    for name in ["a.JPG", "b.Png", "c.webp", ".hidden.png"]:
        write(f"in/{name}", scene())
    Path("in/notes.txt").touch()
    run(*NOISE, "in", "-o", "new/out")
    assert sorted(contents("new/out")) == ["a.JPG", "b.Png", "c.webp"]
    run(*NOISE, "in", "-o", "deep", "--format", "tif")
    assert sorted(contents("deep")) == ["a.tif", "b.tif", "c.tif"]
    assert "holds no" in refused(*NOISE, "new", "-o", "none")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("noise in/a.png -o in/a.png", "also an input"),
        ("noise in/a.png -o link.png", "also an input"),
        ("noise in/a.png -o hard.png", "also an input"),
        ("noise in -o ./in/", "also an input"),
        ("noise in/a.png -o out.png --csv in/a.png", "also an input"),
        ("noise in/a.png -o out.png --csv other/a.png", "not a list"),
        ("denoise other/a.png --flash in/a.png -o in", "also an input"),
        ("noise in other -o out", "one name"),
        ("noise in -o out --format png", "one name"),
        ("match in/a.png -o hard.png", "also an input"),
    ],
)
def test_a_clash_is_refused_before_any_work(line, cause):
    for name in ["in/a.png", "in/a.jpg", "other/a.png"]:
        write(name, scene())
    Path("link.png").symlink_to("in/a.png")
    os.link("in/a.png", "hard.png")
    before = listing(), contents("in"), contents("other")
    assert cause in refused(*line.split())
    assert (listing(), contents("in"), contents("other")) == before


def test_a_bad_file_is_named_and_the_rest_are_done(clean):
    Path("clean/broken.png").write_bytes(clean[0].read_bytes()[:300])
    result = attempt(*DRAW, "clean", "-o", "out")
    assert result.returncode == 1
    assert "broken.png" in result.stderr and "1 file failed" in result.stderr
    assert set(contents("out")) == {path.name for path in clean} | {"noise.csv"}
    assert len(rows_of("out")) == len(clean)


def test_a_set_depends_on_its_seed_and_not_on_order(clean):
    run(*DRAW, *clean, "-o", "forward")
    run(*DRAW, *reversed(clean), "-o", "backward")
    assert contents("forward") == contents("backward")
    run(*DRAW, *clean, "--seed", "2", "-o", "other")
    assert not contents("other").items() & contents("forward").items()


def test_each_row_of_the_list_gives_its_image_again(clean):
    run(*DRAW, "clean", "-o", "out")
    assert len(rows_of("out")) == len(clean)
    for row in rows_of("out"):
        assert row["output"][0] not in "=+-@"
        settings = [f"--{name}={row[name]}" for name in ("camera", "iso", "seed")]
        run("noise", f"clean/{row['input']}", *settings, "-o", "again.png")
        assert (read("again.png") == read(f"out/{row['output']}")).all()


def test_draws_cover_the_cameras_and_each_stop_of_iso():
    for i in range(80):
        write(f"clean/{i}.png", scene(4, 4))
    run("noise", "clean", "-o", "out", "--camera", "pixel,lg-g4", "--iso", "400-6400")
    rows = rows_of("out")
    assert {row["camera"] for row in rows} == {"pixel", "lg-g4"}
    isos = [float(row["iso"]) for row in rows]
    assert min(isos) >= 400 and max(isos) <= 6400
    assert all(sum(low <= iso < 2 * low for iso in isos) >= 8 for low in (400, 800, 1600, 3200))


def test_the_list_stays_true_over_several_runs(clean):
    run(*DRAW, *clean[:4], "-o", "out")
    first = {row["output"]: row for row in rows_of("out")}
    run(*NOISE, *clean[2:], "-o", "out")
    rows = {row["output"]: row for row in rows_of("out")}
    assert len(rows_of("out")) == len(clean)
    assert rows["a.png"] == first["a.png"]
    assert [row["iso"] for row in rows.values()].count("1600") == 4
    run(*DRAW, "clean", "--seed", "9", "-o", "out", "--resume")
    assert rows_of("out") == list(rows.values())


def test_resuming_does_the_rest_and_only_that(clean):
    run(*DRAW, "clean", "-o", "whole")
    run(*DRAW, *clean[:3], "-o", "resumed")
    Path("resumed/noise.csv").unlink()
    done = Path("resumed/a.png").stat().st_ino
    run(*DRAW, "clean", "-o", "resumed", "--resume")
    assert contents("resumed") == contents("whole")
    assert Path("resumed/a.png").stat().st_ino == done


def follow_recipe(command):
    """Runs the manual's own words."""
    manual = (CHECKOUT / "docs/command.md").read_text()
    (recipe,) = re.findall(
        rf"^    (.*\bparallel (?:.*\\\n)?.*flashgrain {command} .*)", manual, re.M
    )
    path = f"{Path(PROGRAM).parent}:{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "PARALLEL": "--will-cite -j3", "HOME": str(Path.cwd())}
    subprocess.run(["bash", "-c", recipe], env=env, check=True)


def test_gnu_parallel_makes_the_same_training_set(clean):
    follow_recipe("noise")
    run(*DRAW, "clean", "-o", "single")
    assert contents("noisy") == contents("single")


def test_gnu_parallel_denoises_the_same_pairs():
    for i in range(3):
        write(f"dark {i}.png", scene(seed=i))
        write(f"flash {i}.png", flash_of(scene(seed=i)))
    Path("pairs.csv").write_text("".join(f"dark {i}.png,flash {i}.png\n" for i in range(3)))
    follow_recipe("denoise")
    run("denoise", "--pair-list", "pairs.csv", "-o", "single")
    assert contents("clean") == contents("single")
