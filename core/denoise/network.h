/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* The second half of the denoiser's stream: the U-Net and the combination that it steers. */

#ifndef FG_NETWORK_H
#define FG_NETWORK_H

#include "denoise/features.h"
#include "denoise/model.h"

/* What the image's size must be rounded to. */
static inline int fg_network_grain(const FgModel *model) {
  return 1 << model->level_count;
}

/* Returns FG_RESULT_PLANES planes. */
FgStage *fg_network_add(FgStream *stream, const FgModel *model, FgFeatures features);

#endif
