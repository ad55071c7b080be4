/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* A graph of stages that computes a tile from top to bottom, a band of rows at a
 * time. A stage keeps only the rows that are still needed, so the work stays in
 * cache, and covers only the area that the tile depends on. */

#ifndef FG_STREAM_H
#define FG_STREAM_H

#include "arena.h"
#include "common.h"
#include "kernels/isa.h"

#define FG_STAGE_INPUTS 5

typedef struct FgStream FgStream;
typedef struct FgStage FgStage;

typedef struct {
  FgStage *stage;
  int before, after; /* how far past its own area the consumer reads, in image pixels */
  int oldest_row;
} FgInput;

/* Fills rows y..y+band-1. It may write a vector or two past either end. */
typedef void (*FgProduceFunc)(FgStage *stage, int y);

struct FgStage {
  FgProduceFunc produce;
  gconstpointer data;
  FgInput inputs[FG_STAGE_INPUTS];
  int step;                /* image pixels to one of this stage's; 1 if unset */
  int planes;              /* separate runs of pixels in a row; 1 if unset */
  int depth;               /* floats to a pixel within a plane; 1 if unset */
  int band;                /* 1 if unset */
  gsize scratch_base;      /* floats of stream-wide scratch that produce needs... */
  gsize scratch_per_pixel; /* ...and more for each pixel of a padded row */

  /* Set by the stream, in this stage's pixels. Everything outside rect reads as zero. */
  FgStream *stream;
  FgIsa isa;
  FlashgrainRect rect;
  int left, right; /* rect's columns; planar stages start on a whole vector */
  int origin;      /* the column at the start of a row's memory */
  gsize plane_stride;
  float *scratch;
  float **rows;
  float *zeros;
  GPtrArray *readers, *spare_rows;
  int first_row; /* of the first band, which may start above rect */
  int first_kept, next_row;
};

static inline FgInput fg_input(FgStage *stage, int reach) {
  return (FgInput){stage, reach, reach, 0};
}

/* Plane 0 of a pixel. A producer writes through fg_stage_out(). */
static inline float *fg_stage_out(const FgStage *stage, int x, int y) {
  return stage->rows[y - stage->first_row] + (gsize)(x - stage->origin) * stage->depth;
}

static inline const float *fg_stage_at(const FgStage *stage, int x, int y) {
  if (y < stage->rect.y || y >= stage->rect.y + stage->rect.height)
    return stage->zeros + (gsize)(x - stage->origin) * stage->depth;
  return fg_stage_out(stage, x, y);
}

/* A row of a planar input, to be indexed by x. */
typedef struct {
  const float *first;
  gssize plane_stride;
} FgRow;

static inline FgRow fg_input_row(const FgStage *stage, int input, int y) {
  const FgStage *from = stage->inputs[input].stage;
  return (FgRow){fg_stage_at(from, from->origin, y) - from->origin, (gssize)from->plane_stride};
}

/* first is NULL where that input is absent. */
static inline FgRow fg_optional_row(const FgStage *stage, int input, int y) {
  return stage->inputs[input].stage ? fg_input_row(stage, input, y) : (FgRow){0};
}

/* The image's bounds are rounded out to a multiple of grain. */
FgStream *fg_stream_new(FgIsa isa, FlashgrainRect bounds, int grain);
void fg_stream_free(FgStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FgStream, fg_stream_free)

/* Inputs come before their consumers, and the last stage is the result. */
FgStage *fg_stream_add(FgStream *stream, FgStage stage);

/* How far past a region the stream can read, whatever the region. */
int fg_stream_margin(FgStream *stream);

/* Once for a stream, whose rows then come from memory. Both return FALSE if that ran out. */
gboolean fg_stream_start(FgStream *stream, FlashgrainRect region, FgArena *memory);
/* Makes these rows of the result readable, and drops those above. */
gboolean fg_stream_pull(FgStream *stream, int y, int height);

#endif
