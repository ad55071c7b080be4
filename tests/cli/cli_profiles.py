# SPDX-License-Identifier: GPL-3.0-or-later
"""ICC profiles, and the arithmetic that they stand for, written without Little CMS."""

import struct

import numpy as np

D50 = np.array([0.9642, 1, 0.8249])
D65 = np.array([0.95046, 1, 1.08906])
BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)
SRGB = [(0.64, 0.33), (0.30, 0.60), (0.15, 0.06)]
# Primaries, and a gamma or None for sRGB's curve.
SPACES = {
    "srgb": (SRGB, None),
    "linear": (SRGB, 1),
    "display-p3": ([(0.68, 0.32), (0.265, 0.69), (0.15, 0.06)], None),
    "linear-rec2020": ([(0.708, 0.292), (0.17, 0.797), (0.131, 0.046)], 1),
    "adobe-rgb": ([(0.64, 0.33), (0.21, 0.71), (0.15, 0.06)], 563 / 256),
}


def to_xyz(space):
    columns = np.array([(x / y, 1, (1 - x - y) / y) for x, y in SPACES[space][0]]).T
    adaptation = np.linalg.inv(BRADFORD) @ np.diag((BRADFORD @ D50) / (BRADFORD @ D65)) @ BRADFORD
    return adaptation @ (columns * np.linalg.solve(columns, D65))


def decode(values, gamma):
    if gamma:
        return np.sign(values) * abs(values) ** gamma
    return np.where(values > 0.04045, (abs(values + 0.055) / 1.055) ** 2.4, values / 12.92)


def encode(values, gamma):
    if gamma:
        return decode(values, 1 / gamma)
    return np.where(values > 0.0031308, 1.055 * abs(values) ** (1 / 2.4) - 0.055, values * 12.92)


def convert(pixels, source, target):
    matrix = np.linalg.inv(to_xyz(target)) @ to_xyz(source)
    return encode(decode(pixels, SPACES[source][1]) @ matrix.T, SPACES[target][1])


def fixed(numbers):
    return b"".join(struct.pack(">i", round(number * 65536)) for number in numbers)


def curve_tag(gamma, as_table):
    if as_table:
        table = np.round(decode(np.linspace(0, 1, 1024), gamma) * 65535).astype(">u2")
        return b"curv" + struct.pack(">II", 0, len(table)) + table.tobytes()
    numbers = [gamma] if gamma else [2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045]
    return b"para" + struct.pack(">IHH", 0, 0 if gamma else 3, 0) + fixed(numbers)


def profile(space, as_table=False, grey=False):
    curve = curve_tag(SPACES[space][1], as_table)
    tags = {b"wtpt": b"XYZ \0\0\0\0" + fixed(D50)}
    if grey:
        tags[b"kTRC"] = curve
    else:
        for letter, column in zip((b"r", b"g", b"b"), to_xyz(space).T, strict=True):
            tags |= {letter + b"XYZ": b"XYZ \0\0\0\0" + fixed(column), letter + b"TRC": curve}
    start, table, data = 132 + 12 * len(tags), b"", b""
    for name, tag in tags.items():
        table += struct.pack(">4sII", name, start + len(data), len(tag))
        data += tag
    kind = b"mntr" + (b"GRAY" if grey else b"RGB ") + b"XYZ "
    header = struct.pack(
        ">I4xB3x12s12x4s28x12s48x", start + len(data), 4, kind, b"acsp", fixed(D50)
    )
    return header + struct.pack(">I", len(tags)) + table + data
