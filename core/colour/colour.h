/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Between a host's RGB and the core's, for any value. */

#ifndef FG_COLOUR_H
#define FG_COLOUR_H

#include "flashgrain.h"
#include "kernels/isa.h"

typedef struct {
  float to_core[3][3], from_core[3][3]; /* [output channel][input channel] */
  gboolean is_linear;                   /* else the host's values have the core's curve */
  gboolean is_opaque;                   /* the fourth channel is not alpha, and becomes 1 */
} FgColourSpace;

/* Linear light with the core's primaries. */
FgColourSpace fg_colour_space(void);

/* Converts count pixels. from may be to. */
typedef void (*FgConvertFunc)(const FgColourSpace *space, const float *from, float *to, int count);

typedef struct {
  FgConvertFunc to_core, from_core;
} FgColourKernels;

FG_DECLARE_KERNELS(FgColourKernels, fg_colour_kernels)

/* Converts the pixels of rect, which both buffers hold. */
void fg_colour_convert(FgConvertFunc convert, const FgColourSpace *space,
                       const FlashgrainBuffer *from, const FlashgrainBuffer *to,
                       FlashgrainRect rect);

#endif
