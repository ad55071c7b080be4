/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* The spatial filter that gives white noise its grain. It looks the same after any flip or turn,
 * so a quadrant of taps describes it. */

#ifndef FG_NOISE_FILTER_H
#define FG_NOISE_FILTER_H

#include <glib.h>

#define FG_FILTER_REACH 7
/* Frequencies from 0 to half a cycle a pixel, or lags from 0. */
#define FG_GRID_SIDE 17

/* The distinct entries of a symmetric matrix across the channels, diagonal first. */
#define FG_PAIRS 6
static const int fg_pair_first[FG_PAIRS] = {0, 1, 2, 0, 0, 1};
static const int fg_pair_second[FG_PAIRS] = {0, 1, 2, 1, 2, 2};

typedef struct {
  int radius;
  float taps[FG_FILTER_REACH + 1][FG_FILTER_REACH + 1][3][3];
} FgFilter;

/* A symmetric matrix across the channels at each frequency or lag. */
typedef struct {
  float at[FG_GRID_SIDE][FG_GRID_SIDE][3][3];
} FgGrid;

/* Between the channels of one pixel of filtered white noise. */
void fg_filter_covariance(const FgFilter *filter, float covariance[3][3]);

/* The smallest filter whose output has about this power spectrum. */
void fg_filter_from_spectrum(const FgGrid *spectrum, FgFilter *filter);

/* Grain of another size, as strong as before. */
void fg_filter_stretch(FgFilter *filter, double size);

/* What is left of the grain when pixels are averaged to shrink the image by scale. */
void fg_filter_shrink(FgFilter *filter, double scale);

#endif
