#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Write every weights file of a folder as C. usage: embed.py FOLDER OUTPUT DEPFILE"""

import sys
from pathlib import Path

ESCAPES = [f"\\{byte:o}" for byte in range(256)]


def entry(model: Path) -> str:
    """A string literal compiles many times faster than an array of numbers."""
    data = model.read_bytes()
    literal = "".join(map(ESCAPES.__getitem__, data))
    return f'{{"{model.stem}", "{literal}", {len(data)}}},\n'


def main(folder: Path, output: Path, depfile: Path) -> None:
    models = sorted(folder.glob("*.safetensors"))
    entries = "".join(map(entry, models))
    output.write_text(
        f'#include "weights.h"\nconst FgBuiltinModel fg_builtin_models[] = {{\n{entries}{{0}}}};\n'
    )
    # The folder is listed too, so that a new file is noticed.
    inputs = " ".join(str(path).replace(" ", "\\ ") for path in [folder, *models])
    depfile.write_text(f"{output}: {inputs}\n", encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
