/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* The denoiser's U-Net, as a weights file describes it: tensor names give the
 * levels and blocks, and their shapes the widths. */

#ifndef FG_MODEL_H
#define FG_MODEL_H

#include "arena.h"
#include "kernels/winograd.h"
#include "weights.h"

enum { FG_MAX_LEVELS = 4, FG_MAX_BLOCKS = 8, FG_MAX_WIDTH = 256 };

typedef struct {
  int count;
  FgConvolution first[FG_MAX_BLOCKS], second[FG_MAX_BLOCKS];
} FgBlocks;

/* down and up are 1x1, between this level's groups of 2x2 pixels and the next level. */
typedef struct {
  FgBlocks encoder, decoder;
  FgConvolution down, up;
} FgLevel;

typedef struct {
  FgIsa isa;
  int level_count;
  FgConvolution stem, head;
  FgLevel levels[FG_MAX_LEVELS];
  FgArena *memory;
} FgModel;

/* A file holds two networks: one that is guided by a flash frame, and one for a photo alone. */
FgModel *fg_model_new(const FgWeights *weights, gboolean guided, FgIsa isa, GError **error);
void fg_model_free(FgModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FgModel, fg_model_free)

#endif
