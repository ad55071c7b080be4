/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Images and statistics for the noise tests. */

#ifndef NOISE_TEST_SUPPORT_H
#define NOISE_TEST_SUPPORT_H

#include "common.h"

#include <math.h>
#include <string.h>

typedef FlashgrainBuffer Image;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Image, g_free)

#define CODE (1. / 255)
/* Stands for a channel: the luma, or red less blue. */
enum { LUMA = 4, CHROMA };

Image *image_flat(int width, int height, float grey);
/* Every pixel has its own colour and alpha. */
Image *image_random(FlashgrainRect rect, guint32 seed);
Image *image_copy(const Image *image, FlashgrainRect rect);
Image *image_difference(const Image *image, const Image *less);
void image_clip(Image *image);
gboolean image_equal(const Image *a, const Image *b);

FlashgrainNoiseSettings settings_at(const char *camera, double iso);
Image *render(const FlashgrainNoiseSettings *settings, const Image *image, double scale,
              FlashgrainRect region, int threads);
Image *noisy(const FlashgrainNoiseSettings *settings, const Image *image);
/* What the filter adds to a square of this grey, clipped if the settings say so. */
Image *noise_on(const FlashgrainNoiseSettings *settings, int side, float grey);

double mean(const Image *image, int channel);
double deviation(const Image *image, int channel);
/* Between a's pixels and b's that lie dx and dy further on. */
double correlation(const Image *a, const Image *b, int channel, int dx, int dy);

char *read_fixture(const char *name);

#define assert_near_ratio(value, wanted, tolerance)                                                \
  G_STMT_START {                                                                                   \
    double log_ratio = log((value) / (wanted));                                                    \
    g_assert_cmpfloat(fabs(log_ratio), <, tolerance);                                              \
  }                                                                                                \
  G_STMT_END

#endif
