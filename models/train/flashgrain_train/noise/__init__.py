# SPDX-License-Identifier: GPL-3.0-or-later
"""The camera-noise flow, the published model it is measured against, and their experiments."""
