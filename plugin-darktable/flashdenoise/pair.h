/* SPDX-License-Identifier: GPL-3.0-or-later */

/* A photo's flash frame and its alignment: made once, and shared by all pipes and instances. */

#ifndef FG_PAIR_H
#define FG_PAIR_H

#include "params.h"
#include "pixels.h"

typedef struct {
  char *key; /* everything it was made from */
  FlashgrainDenoisePlan *plan;
  FlashgrainBuffer flash; /* in the core's encoding; pixels is NULL without a usable frame */
  float gain;             /* for the photo */
  const char *notice;     /* static text for the user, or NULL */
} FgPair;

/* input is what process() got. The piece holds the pair until the next call. */
const FgPair *fg_pair_for(dt_dev_pixelpipe_iop_t *piece, const FgPixels *input, double scale,
                          GError **error);

/* Frees the pairs that no piece holds. */
void fg_pair_flush(void);

#endif
