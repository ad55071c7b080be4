/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Aligns a flash frame to its photo: a search, then global and dense motion from coarse to fine. */

#ifndef FG_ALIGN_H
#define FG_ALIGN_H

#include "denoise/warp.h"

/* Free the warp's nodes with g_free(). same_scene is FALSE if the frames have nothing in common. */
gboolean fg_align(const FlashgrainSource *photo, const FlashgrainSource *flash,
                  const FlashgrainRun *run, FgWarp *warp, gboolean *same_scene, GError **error);

#endif
