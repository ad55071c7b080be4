/* SPDX-License-Identifier: GPL-3.0-or-later */

/* An image file as a sink for the core, encoded while the rest is still being rendered.
 * It is as like its input as the format allows. */

#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "formats.h"
#include "input.h"

typedef struct {
  int jpeg_quality; /* 0 for the higher of the next field and the input's */
  int least_jpeg_quality;
  gboolean in_place;   /* each pixel is read before it is written, and never again */
  gboolean is_overlay; /* not an edit of the input's picture */
} OutputSettings;

typedef struct {
  Task *task;
  Input *input;
  const Format *format;
  OutputSettings settings;
  Layout layout;
  Colour *srgb; /* in place of the input's colours, where the format cannot hold them */
  Raster *raster;
  FlashgrainSink sink;

  NewFile *file;
  GThread *encoder;
} Output;

/* Borrows the input. The path must be of a known format. Failures go to the input's task. */
Output *output_open(Input *input, const char *path, const OutputSettings *settings);
/* Puts the file in place, unless anything in the task has failed. */
void output_finish(Output *output);
void output_free(Output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)

#endif
