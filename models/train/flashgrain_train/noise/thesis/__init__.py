# SPDX-License-Identifier: GPL-3.0-or-later
"""The models and experiments of Kousha et al., "Modeling sRGB Camera Noise with Normalizing Flows".

Uses none of the authors' code. Images are (count, 3, height, width), and noise is in 8-bit codes.
"""
