/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Small squares of a photo, as spectra: all that the matcher keeps of it. */

#ifndef FG_NOISE_BLOCKS_H
#define FG_NOISE_BLOCKS_H

#include "flashgrain.h"

#define FG_BLOCK_SIDE 16

typedef float FgSquare[FG_BLOCK_SIDE][FG_BLOCK_SIDE];

/* out = matrix * in * matrix', given the transposed matrix. */
void fg_square_transform(const FgSquare transposed, const FgSquare in, FgSquare out);

typedef struct {
  FgSquare spectrum[3]; /* each channel's orthonormal cosine transform */
  float colour[3];
  /* From a pair: the spectrum is of noise alone, and the colour is the clean one. */
  gboolean paired;
  float evenness; /* 1 where one colour describes the block, falling towards 0 */
} FgBlock;

typedef struct {
  FgBlock *items;
  int count;
  int halvings; /* how often the blocks were thinned out, to bound their memory */
} FgBlocks;

/* Adds an even spread of the blocks that could show noise. clean may be NULL. */
gboolean fg_blocks_gather(FgBlocks *blocks, const FlashgrainSource *photo,
                          const FlashgrainSource *clean, const FlashgrainRun *run, GError **error);

#endif
