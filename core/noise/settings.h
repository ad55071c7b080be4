/* SPDX-License-Identifier: LGPL-3.0-or-later */

#ifndef FG_NOISE_SETTINGS_H
#define FG_NOISE_SETTINGS_H

#include "flashgrain.h"

#define FG_LARGEST_GRAIN 4

/* JPEG's, since cameras split luma from chroma that way. */
static const float fg_luma_weights[3] = {0.299F, 0.587F, 0.114F};

gboolean fg_noise_settings_check(const FlashgrainNoiseSettings *settings, GError **error);
double fg_noise_clamp_iso(double iso);

/* The matrix that applies the luma and chroma amounts to a pixel's noise. */
void fg_noise_balance(const FlashgrainNoiseSettings *settings, float balance[3][3]);

#endif
