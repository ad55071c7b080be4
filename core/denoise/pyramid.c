/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "denoise/pyramid.h"

#include "denoise/shrink.h"
#include "parallel.h"

#include <math.h>

/* The consistent-flash fit absorbs a pixel or two, so alignment need not see full size. */
#define MAX_PIXELS 2000000
#define LEAST_HALVED_SIDE 256
#define LEAST_SIDE 48
#define READ_ROWS 32
#define MAX_SPREAD 4
#define UNKNOWN_LUMA 0.4F
/* Contrast below about a quarter of a code is not lifted. */
#define LEAST_ENERGY 1e-6F

typedef struct {
  const FlashgrainSource *const *frames;
  FgPyramid *pyramids;
} Pair;

static gsize area(const FgTexture *texture) {
  return (gsize)texture->width * texture->height;
}

static gboolean read_luma(int task, FgWorker *worker, gpointer data) {
  const Pair *pair = data;
  const FlashgrainSource *frame = pair->frames[task % 2];
  const FgTexture *base = pair->pyramids[task % 2].levels;
  int top = task / 2 * READ_ROWS, factor = (int)base->step;
  if (top >= base->height)
    return TRUE;
  FlashgrainBuffer band = {.stride = 4 * (gsize)base->width,
                           .rect = fg_shrunk_bounds(frame->bounds, factor)};
  band.rect.y += top;
  band.rect.height = MIN(READ_ROWS, base->height - top);
  band.pixels = fg_worker_scratch(worker, sizeof(float) * band.stride * band.rect.height);
  if (!band.pixels || !fg_read_shrunk(frame, factor, &band))
    return FALSE;
  const float *pixel = band.pixels;
  float *out = base->values + (gsize)top * base->width;
  for (int i = 0; i < band.rect.height * base->width; i++, pixel += 4) {
    float luma = 0.3F * pixel[0] + 0.45F * pixel[1] + 0.25F * pixel[2];
    out[i] = pixel[3] > 0 ? CLAMP(luma, -1, 2) : UNKNOWN_LUMA;
  }
  return TRUE;
}

static void binomial(const float *const taps[5], int count, float *restrict out) {
  for (int i = 0; i < count; i++)
    out[i] = 0.0625F * (taps[0][i] + taps[4][i]) + 0.25F * (taps[1][i] + taps[3][i]) +
             0.375F * taps[2][i];
}

static void blur(const FgTexture *size, const float *in, int spread, float *line, float *out) {
  for (int y = 0; y < size->height; y++) {
    const float *rows[5], *columns[5];
    for (int i = 0; i < 5; i++) {
      int offset = (i - 2) * spread;
      rows[i] = in + (gsize)CLAMP(y + offset, 0, size->height - 1) * size->width;
      columns[i] = line + offset;
    }
    binomial(rows, size->width, line);
    for (int i = 1; i <= 2 * spread; i++) {
      line[-i] = line[0];
      line[size->width - 1 + i] = line[size->width - 1];
    }
    binomial(columns, size->width, out + (gsize)y * size->width);
  }
}

static gboolean add_level(FgPyramid *pyramid, const float *blurred) {
  const FgTexture *fine = &pyramid->levels[pyramid->count - 1];
  FgTexture *coarse = &pyramid->levels[pyramid->count++];
  *coarse = (FgTexture){fine->width / 2, fine->height / 2, NULL, fine->origin, 2 * fine->step};
  float *out = coarse->values = g_try_new(float, area(coarse));
  for (gssize y = 0; out && y < coarse->height; y++) {
    const float *above = blurred + 2 * y * fine->width, *below = above + fine->width;
    for (gssize x = 0; x < coarse->width; x++)
      *out++ = 0.25F * (above[2 * x] + above[2 * x + 1] + below[2 * x] + below[2 * x + 1]);
  }
  return out != NULL;
}

/* Turns each level from luma into texture, having made the next from it. */
static gboolean build_levels(int task, FgWorker *worker, gpointer data) {
  FgPyramid *pyramid = &((const Pair *)data)->pyramids[task];
  gsize size = area(pyramid->levels), padding = (gsize)2 * MAX_SPREAD;
  float *soft =
      fg_worker_scratch(worker, sizeof(float) * (2 * size + pyramid->levels->width + 2 * padding));
  if (!soft)
    return FALSE;
  float *other = soft + size, *line = other + size + padding;
  for (FgTexture *level = pyramid->levels; level < pyramid->levels + pyramid->count; level++) {
    float *values = level->values;
    blur(level, values, 1, line, soft);
    if (MAX(level->width, level->height) >= 2 * LEAST_SIDE &&
        MIN(level->width, level->height) >= LEAST_SIDE / 2 && !add_level(pyramid, soft))
      return FALSE;
    blur(level, soft, 2, line, other);
    for (gsize i = 0; i < area(level); i++) {
      values[i] = soft[i] - other[i];
      soft[i] = values[i] * values[i];
    }
    blur(level, soft, 2, line, other);
    blur(level, other, MAX_SPREAD, line, soft);
    for (gsize i = 0; i < area(level); i++)
      values[i] /= sqrtf(soft[i] + LEAST_ENERGY);
  }
  return TRUE;
}

gboolean fg_pyramids_build(const FlashgrainSource *const frames[2], FgPyramid pyramids[2],
                           const FlashgrainRun *run, GError **error) {
  int bands = 0;
  for (int i = 0; i < 2; i++) {
    int factor = MIN(frames[i]->bounds.width, frames[i]->bounds.height) < LEAST_HALVED_SIDE ? 1 : 2;
    while ((gint64)frames[i]->bounds.width * frames[i]->bounds.height >
           (gint64)MAX_PIXELS * factor * factor)
      factor++;
    FlashgrainRect rect = fg_shrunk_bounds(frames[i]->bounds, factor);
    FgTexture base = {rect.width, rect.height, g_try_new(float, (gsize)rect.width *rect.height),
                      (FgPoint){(float)rect.x, (float)rect.y} * (float)factor, (float)factor};
    pyramids[i] = (FgPyramid){1, {base}};
    if (!base.values)
      return fg_out_of_memory(error);
    bands = MAX(bands, fg_ceil_div(rect.height, READ_ROWS));
  }
  Pair pair = {frames, pyramids};
  FgRunPart part;
  return fg_parallel(2 * bands, read_luma, &pair, fg_run_part(&part, run, 0, 0.8), error) &&
         fg_parallel(2, build_levels, &pair, fg_run_part(&part, run, 0.8, 1), error);
}

void fg_pyramid_clear(FgPyramid *pyramid) {
  while (pyramid->count > 0)
    g_free(pyramid->levels[--pyramid->count].values);
}

const FgTexture *fg_pyramid_level(const FgPyramid *pyramid, float step) {
  int level = (int)lroundf(log2f(step / pyramid->levels->step));
  return &pyramid->levels[CLAMP(level, 0, pyramid->count - 1)];
}
