/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* The last stages: the user's controls, and the view of where the flash frame was trusted. */

#ifndef FG_KERNELS_FINISH_H
#define FG_KERNELS_FINISH_H

#include "denoise/stream.h"

typedef struct {
  /* RGBA, from the pixels, the photo, the result and, if flash_detail needs it, the result
   * without the flash frame. Its data is the FlashgrainDenoiseSettings. */
  FgProduceFunc blend;
  /* Planes to blur, from the result and the detail: the energy taken, and that on offer. */
  FgProduceFunc energies;
  /* RGBA, from the pixels and the blurred energies, if there are any. */
  FgProduceFunc show_trust;
} FgFinishKernels;

FG_DECLARE_KERNELS(FgFinishKernels, fg_finish_kernels)

#endif
