/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "denoise/stream.h"

#include "kernels/winograd.h"

#include <string.h>

/* No stage's pixels are larger, so every alignment of a region recurs within it. */
#define MAX_STEP 32

struct FgStream {
  FgIsa isa;
  FlashgrainRect bounds;
  GPtrArray *stages;
  FgInput result;
  FgArena *memory; /* borrowed */
  float *scratch;
};

static FlashgrainRect cells_covering(FlashgrainRect rect, int step) {
  int x = fg_floor_div(rect.x, step), y = fg_floor_div(rect.y, step);
  return (FlashgrainRect){x, y, fg_ceil_div(rect.x + rect.width, step) - x,
                          fg_ceil_div(rect.y + rect.height, step) - y};
}

static FlashgrainRect pixels_of(FlashgrainRect cells, int step) {
  return (FlashgrainRect){cells.x * step, cells.y * step, cells.width * step, cells.height * step};
}

static FlashgrainRect needed_from(const FgInput *input, FlashgrainRect cells, int step) {
  FlashgrainRect area = pixels_of(cells, step);
  int reach = input->before + input->after;
  area = (FlashgrainRect){area.x - input->before, area.y - input->before, area.width + reach,
                          area.height + reach};
  return cells_covering(area, input->stage->step);
}

static FlashgrainRect enclosing(FlashgrainRect a, FlashgrainRect b) {
  if (fg_rect_is_empty(a))
    return b;
  int x = MIN(a.x, b.x), y = MIN(a.y, b.y);
  return (FlashgrainRect){x, y, MAX(a.x + a.width, b.x + b.width) - x,
                          MAX(a.y + a.height, b.y + b.height) - y};
}

static void free_stage(gpointer data) {
  FgStage *stage = data;
  g_free((gpointer)stage->rows);
  g_ptr_array_unref(stage->readers);
  g_ptr_array_unref(stage->spare_rows);
  g_free(stage);
}

FgStream *fg_stream_new(FgIsa isa, FlashgrainRect bounds, int grain) {
  FgStream *stream = g_new0(FgStream, 1);
  stream->isa = isa;
  stream->bounds = pixels_of(cells_covering(bounds, grain), grain);
  stream->stages = g_ptr_array_new_with_free_func(free_stage);
  return stream;
}

void fg_stream_free(FgStream *stream) {
  g_ptr_array_unref(stream->stages);
  g_free(stream);
}

FgStage *fg_stream_add(FgStream *stream, FgStage stage) {
  FgStage *added = g_memdup2(&stage, sizeof stage);
  added->stream = stream;
  added->isa = stream->isa;
  added->step = MAX(stage.step, 1);
  added->planes = MAX(stage.planes, 1);
  added->depth = MAX(stage.depth, 1);
  added->band = MAX(stage.band, 1);
  added->readers = g_ptr_array_new();
  added->spare_rows = g_ptr_array_new();
  g_ptr_array_add(stream->stages, added);
  stream->result.stage = added;
  return added;
}

static FlashgrainRect extent(const FgStage *stage) {
  FlashgrainRect cells = cells_covering(stage->stream->bounds, stage->step);
  /* The coarsest stages hold values for cell corners, of which there is one more. */
  if (stage->step == MAX_STEP) {
    cells.width++;
    cells.height++;
  }
  return cells;
}

/* Sets each stage's rect, and returns the pixels that they cover together. */
static FlashgrainRect lay_out(FgStream *stream, FlashgrainRect region, gboolean clip) {
  for (guint i = 0; i < stream->stages->len; i++)
    ((FgStage *)stream->stages->pdata[i])->rect = (FlashgrainRect){0};
  stream->result.stage->rect = region;
  for (guint i = stream->stages->len; i-- > 0;) {
    FgStage *stage = stream->stages->pdata[i];
    if (fg_rect_is_empty(stage->rect))
      continue;
    if (clip)
      stage->rect = fg_rect_intersect(stage->rect, extent(stage));
    region = enclosing(region, pixels_of(stage->rect, stage->step));
    for (FgInput *input = stage->inputs; input < stage->inputs + FG_STAGE_INPUTS; input++)
      if (input->stage)
        input->stage->rect =
            enclosing(input->stage->rect, needed_from(input, stage->rect, stage->step));
  }
  return region;
}

/* Ends a band of each stage just where the result's first row needs it to. Otherwise every layer
 * runs most of a band ahead of the next, and the skips must hold all those rows. */
static void stagger_bands(FgStream *stream) {
  for (guint i = 0; i < stream->stages->len; i++) {
    FgStage *stage = stream->stages->pdata[i];
    stage->next_row = stage->rect.y + 1;
  }
  for (guint i = stream->stages->len; i-- > 0;) {
    FgStage *stage = stream->stages->pdata[i];
    int end = stage->next_row;
    stage->first_row = end - fg_ceil_div(end - stage->rect.y, stage->band) * stage->band;
    for (FgInput *input = stage->inputs; input < stage->inputs + FG_STAGE_INPUTS; input++)
      if (input->stage && !fg_rect_is_empty(stage->rect)) {
        FlashgrainRect rows = needed_from(input, (FlashgrainRect){0, end - 1, 1, 1}, stage->step);
        input->stage->next_row = MAX(input->stage->next_row, rows.y + rows.height);
      }
  }
}

int fg_stream_margin(FgStream *stream) {
  int margin = 0;
  for (int x = 0; x < MAX_STEP; x++) {
    FlashgrainRect read = lay_out(stream, (FlashgrainRect){x, x, 1, 1}, FALSE);
    margin = MAX(margin, MAX(x - read.x, read.x + read.width - 1 - x));
  }
  return margin;
}

static gboolean is_planar(const FgStage *stage) {
  return stage->depth == 1;
}

/* Zeros on each side of a row, enough for any consumer's reach and last vector. */
static int padding(const FgStage *stage) {
  /* Deep in the network, only tiles overhang. */
  if (!is_planar(stage))
    return stage->step > 2 ? 2 * FG_TILE : 2 * FG_MAX_LANES;
  return stage->step == MAX_STEP ? 2 * FG_MAX_LANES : 2 * MAX_STEP + FG_MAX_LANES;
}

static float *new_row(const FgStage *stage) {
  return fg_arena_take(stage->stream->memory, sizeof(float) * stage->plane_stride * stage->planes);
}

static void attach(FgInput *input) {
  input->oldest_row = input->stage->rect.y;
  g_ptr_array_add(input->stage->readers, input);
}

static gboolean start_stage(FgStage *stage) {
  stage->left = stage->rect.x;
  stage->right = stage->rect.x + stage->rect.width;
  if (is_planar(stage))
    stage->left = fg_floor_div(stage->left, FG_MAX_LANES) * FG_MAX_LANES;
  stage->origin = stage->left - padding(stage);
  int pixels = stage->right + padding(stage) - stage->origin;
  /* An odd number of vectors keeps the planes out of each other's cache sets. */
  if (is_planar(stage))
    pixels = (fg_ceil_div(pixels, FG_MAX_LANES) | 1) * FG_MAX_LANES;
  stage->plane_stride = (gsize)pixels * stage->depth;
  stage->first_kept = stage->next_row = stage->first_row;
  for (FgInput *input = stage->inputs; input < stage->inputs + FG_STAGE_INPUTS; input++)
    if (input->stage)
      attach(input);
  stage->rows = g_try_new0(float *, stage->rect.height + 2 * stage->band);
  stage->zeros = new_row(stage);
  return stage->rows && stage->zeros;
}

gboolean fg_stream_start(FgStream *stream, FlashgrainRect region, FgArena *memory) {
  stream->memory = memory;
  lay_out(stream, region, TRUE);
  stagger_bands(stream);
  attach(&stream->result);
  gsize scratch = 0;
  for (guint i = 0; i < stream->stages->len; i++) {
    FgStage *stage = stream->stages->pdata[i];
    if (fg_rect_is_empty(stage->rect))
      continue;
    if (!start_stage(stage))
      return FALSE;
    gsize pixels = stage->plane_stride / stage->depth;
    scratch = MAX(scratch, stage->scratch_base + stage->scratch_per_pixel * pixels);
  }
  stream->scratch = fg_arena_take(stream->memory, sizeof(float) * scratch);
  return stream->scratch != NULL;
}

static void recycle_rows(FgStage *stage) {
  int oldest = stage->next_row;
  for (guint i = 0; i < stage->readers->len; i++)
    oldest = MIN(oldest, ((FgInput *)stage->readers->pdata[i])->oldest_row);
  for (; stage->first_kept < oldest; stage->first_kept++)
    g_ptr_array_add(stage->spare_rows, stage->rows[stage->first_kept - stage->first_row]);
}

static void clear_overhang(const FgStage *stage, int y) {
  gsize pixel = sizeof(float) * stage->depth;
  int written_past = is_planar(stage) ? 2 * FG_MAX_LANES : 4;
  for (int plane = 0; plane < stage->planes; plane++) {
    gsize offset = plane * stage->plane_stride;
    memset(fg_stage_out(stage, stage->left, y) + offset, 0, pixel * (stage->rect.x - stage->left));
    memset(fg_stage_out(stage, stage->right, y) + offset, 0, pixel * written_past);
  }
}

static gboolean pull(FgInput *reader, int y, int height);

// NOLINTNEXTLINE(misc-no-recursion): as deep as the graph, which the model's limits bound.
static gboolean produce_band(FgStage *stage) {
  int y = stage->next_row;
  for (FgInput *input = stage->inputs; input < stage->inputs + FG_STAGE_INPUTS; input++) {
    if (!input->stage)
      continue;
    FlashgrainRect rows = needed_from(input, (FlashgrainRect){0, y, 1, stage->band}, stage->step);
    if (!pull(input, rows.y, rows.height))
      return FALSE;
  }
  recycle_rows(stage);
  GPtrArray *spare = stage->spare_rows;
  for (int i = y - stage->first_row; i < y - stage->first_row + stage->band; i++) {
    stage->rows[i] = spare->len ? g_ptr_array_steal_index(spare, spare->len - 1) : new_row(stage);
    if (!stage->rows[i])
      return FALSE;
  }
  stage->scratch = stage->stream->scratch;
  stage->produce(stage, y);
  for (; stage->next_row < y + stage->band; stage->next_row++)
    clear_overhang(stage, stage->next_row);
  return TRUE;
}

// NOLINTNEXTLINE(misc-no-recursion)
static gboolean pull(FgInput *reader, int y, int height) {
  FgStage *stage = reader->stage;
  reader->oldest_row = y;
  while (stage->next_row < MIN(y + height, stage->rect.y + stage->rect.height))
    if (!produce_band(stage))
      return FALSE;
  return TRUE;
}

gboolean fg_stream_pull(FgStream *stream, int y, int height) {
  return pull(&stream->result, y, height);
}
