/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Lets the trainer run the core's own consistent-flash fit. */

#include "denoise/features.h"
#include "kernels/fit.h"

#include <string.h>

enum { PLANES = 3 * FG_FIT_KERNELS };

/* Writes PLANES planes of the photo's size. Returns FALSE if memory ran out. */
FLASHGRAIN_API gboolean bridge_consistent_flash(const FlashgrainBuffer *photo,
                                                const FlashgrainBuffer *flash, float *planes) {
  FlashgrainRect rect = photo->rect;
  FlashgrainSource sources[] = {flashgrain_buffer_source(photo), flashgrain_buffer_source(flash)};
  g_autoptr(FgStream) stream = fg_stream_new(fg_isa(), rect, 1);
  const FgStage *fit = fg_features_add(stream, &sources[0], &sources[1]).consistent;
  g_autoptr(FgArena) memory = fg_arena_new();
  if (!fg_stream_start(stream, rect, memory))
    return FALSE;
  for (int y = 0; y < rect.height; y++) {
    if (!fg_stream_pull(stream, rect.y + y, 1))
      return FALSE;
    for (gsize plane = 0; plane < PLANES; plane++)
      memcpy(planes + (plane * rect.height + y) * rect.width,
             fg_stage_at(fit, rect.x, rect.y + y) + plane * fit->plane_stride,
             sizeof(float) * rect.width);
  }
  return TRUE;
}
