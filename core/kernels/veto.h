/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Stages that take out of the consistent flash what the photo plainly contradicts: the
 * edges of shadows, glints and things that moved. The network would only weaken them. */

#ifndef FG_KERNELS_VETO_H
#define FG_KERNELS_VETO_H

#include "denoise/stream.h"

enum { FG_EVIDENCE_PLANES = 2 };

typedef struct {
  /* Planes whose local means have the fit's gain as their ratio, from the fit and the detail. */
  FgProduceFunc evidence;
  /* The fit where that gain is not low, from the fit and the blurred evidence. */
  FgProduceFunc veto;
} FgVetoKernels;

FG_DECLARE_KERNELS(FgVetoKernels, fg_veto_kernels)

#endif
