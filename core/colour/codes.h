/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Between the core's pixels and runs of 8-bit RGB, which most files hold. */

#ifndef FG_CODES_H
#define FG_CODES_H

#include "kernels/isa.h"

/* Both return how many of the first pixels they converted, and leave the rest to the caller.
 * They are NULL in builds that would be no faster than a plain loop. */
typedef struct {
  int (*to_floats)(const guint8 *codes, float *pixels, int count);
  int (*from_floats)(const float *pixels, guint8 *codes, int count);
} FgCodeKernels;

FG_DECLARE_KERNELS(FgCodeKernels, fg_code_kernels)

#endif
