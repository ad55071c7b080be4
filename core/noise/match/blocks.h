/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Small squares of a photo, as spectra: all that the matcher keeps of it. */

#ifndef FG_NOISE_BLOCKS_H
#define FG_NOISE_BLOCKS_H

#include "arena.h"
#include "flashgrain.h"
#include "noise/match/square.h"

/* As many as a square of 48 pixels holds. */
#define FG_LEAST_BLOCKS 25

typedef struct {
  FgSquare spectrum[3]; /* each channel's orthonormal cosine transform */
  float colour[3];
  /* From a pair: the spectrum is of noise alone, and the colour is the clean one. */
  gboolean paired;
  float evenness; /* 1 where one colour describes the block, falling towards 0 */
} FgBlock;

typedef struct {
  FgArena *memory;
  FgBlock *items;
  int count;
  int halvings; /* how often the blocks were thinned out, to bound their memory */
} FgBlocks;

/* Whether no block has colour that varies. */
gboolean fg_blocks_are_grey(const FgBlocks *blocks);

/* Adds an even spread of the blocks that could show noise. clean may be NULL. */
gboolean fg_blocks_gather(FgBlocks *blocks, const FlashgrainSource *photo,
                          const FlashgrainSource *clean, const FlashgrainRun *run, GError **error);

#endif
