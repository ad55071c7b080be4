/* SPDX-License-Identifier: GPL-3.0-or-later */

/* An image file as a source for the core: upright, in the core's colours, and readable
 * while the rest of it is still being decoded. */

#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "colour.h"
#include "exif.h"
#include "libvips.h"
#include "task.h"

typedef struct {
  Task *task;
  const char *path;
  Layout layout;
  Exif *exif;
  VipsImage *metadata; /* has no pixels */
  GBytes *icc;         /* what the colours mean, embedded or implied; NULL for sRGB */
  Colour *colour;
  Raster *raster;
  FlashgrainSource source;

  VipsImage *file;
  GThread *decoder;
} Input;

/* Borrows the task and the path. Failures, now or later, go to the task. */
Input *input_open(Task *task, const char *path);
/* Waits for the last row. FALSE if anything in the task has failed. */
gboolean input_finish(Input *input);
void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

#endif
