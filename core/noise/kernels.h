/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* The vector kernels of the noise filter, and the table that they share. */

#ifndef FG_NOISE_KERNELS_H
#define FG_NOISE_KERNELS_H

#include "kernels/isa.h"
#include "noise/flow.h"

/* The table holds an entry for each node of a cube of clean colours, with blue changing fastest. */
#define FG_TABLE_SIDE 21
#define FG_TABLE_NODES (FG_TABLE_SIDE * FG_TABLE_SIDE * FG_TABLE_SIDE)
/* It is filled in slices of this many nodes, which hold whole vectors. */
#define FG_TABLE_SLICE (16 * FG_MAX_LANES)

/* An entry has three runs of these floats, one for each channel, and then the gain. */
enum {
  FG_ENTRY_MIXING = 0, /* the shares of the next channel and the one after, beside 1 of its own */
  FG_ENTRY_CURVE = 2,  /* value and slope of the lower tail's line, then the bend after each knot */
  FG_ENTRY_OFFSET = FG_ENTRY_CURVE + 1 + FG_FLOW_KNOTS,
  FG_ENTRY_CHANNEL,
  FG_ENTRY_GAIN = 3 * FG_ENTRY_CHANNEL,
  FG_ENTRY_SIZE = 32,
};

#define FG_TABLE_FLOATS ((gsize)(FG_TABLE_NODES + FG_MAX_LANES) * FG_ENTRY_SIZE)

/* The noise that a look gives to a colour in an integer image. */
typedef struct {
  float mean[3], deviation[3];
  float linearity[3]; /* its correlation with the Gaussian it was made from */
} FgMoments;

typedef struct {
  /* shrunk: for a view in which each pixel averages several, and so is near Gaussian. */
  void (*tabulate)(const FgFlow *flow, const FgLook *look, const FlashgrainNoiseSettings *settings,
                   gboolean shrunk, int slice, float *table);
  void (*moments)(const FgFlow *flow, const FgLook *look, const float (*colours)[3], int count,
                  FgMoments *moments);
} FgCurveKernels;

FG_DECLARE_KERNELS(FgCurveKernels, fg_curve_kernels)

typedef struct {
  const float *table;
  FgFilter filter;
  float covariance[3][3]; /* of the filter at full size */
  float balance[3][3];
  float toe_slope;
  guint32 seed;
  gboolean noise_only;
} FgSampler;

#define FG_SAMPLE_WIDTH 256

/* The latest rows of white noise, each with a margin either side. */
typedef float FgWhiteRows[2 * FG_FILTER_REACH + 2][3][FG_SAMPLE_WIDTH + FG_MAX_LANES];

typedef struct {
  /* Unit Gaussians for one channel from (x, y) rightwards. Fills whole vectors. */
  void (*white)(guint32 seed, int x, int y, int channel, int count, float *out);
  /* Adds noise in place to a tile up to FG_SAMPLE_WIDTH wide, whose rows hold whole vectors. */
  void (*sample)(const FgSampler *sampler, const FlashgrainBuffer *tile, FgWhiteRows rows);
} FgSampleKernels;

FG_DECLARE_KERNELS(FgSampleKernels, fg_sample_kernels)

#endif
