/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "denoise/features.h"

#include "kernels/fit.h"
#include "kernels/frame.h"
#include "kernels/veto.h"

#include <string.h>

#define READ_BAND 32
#define BLUR_BAND 8

static void read_source(FgStage *stage, int y) {
  const FlashgrainSource *source = stage->data;
  FlashgrainRect band = {stage->rect.x, y, stage->rect.width, stage->band};
  FlashgrainRect inside = fg_rect_intersect(fg_rect_intersect(band, stage->rect), source->bounds);
  FlashgrainBuffer buffer = {stage->scratch, 4 * (gsize)inside.width, inside};
  if (!fg_rect_is_empty(inside))
    source->read(&buffer, source->data);
  for (int row = y; row < y + stage->band; row++) {
    if (inside.width > 0 && row >= inside.y && row < inside.y + inside.height)
      memcpy(fg_stage_out(stage, inside.x, row), fg_buffer_pixel(&buffer, inside.x, row),
             sizeof(float) * buffer.stride);
    else
      memset(fg_stage_out(stage, band.x, row), 0, sizeof(float) * 4 * band.width);
  }
}

typedef struct {
  FgStage *pixels, *planes, *soft, *broad;
} Frame;

FgStage *fg_blur_add(FgStage *frame, int spread) {
  return fg_stream_add(frame->stream,
                       (FgStage){.produce = fg_frame_kernels(frame->isa)->blur,
                                 .inputs = {fg_input(frame, spread * FG_BLUR_RADIUS)},
                                 .planes = frame->planes,
                                 .band = BLUR_BAND,
                                 .scratch_per_pixel = 1});
}

static Frame add_frame(FgStream *stream, const FlashgrainSource *source) {
  Frame frame;
  frame.pixels = fg_stream_add(stream, (FgStage){.produce = read_source,
                                                 .data = source,
                                                 .depth = 4,
                                                 .band = READ_BAND,
                                                 .scratch_per_pixel = (gsize)4 * READ_BAND});
  frame.planes =
      fg_stream_add(stream, (FgStage){.produce = fg_frame_kernels(frame.pixels->isa)->split,
                                      .inputs = {fg_input(frame.pixels, 0)},
                                      .planes = FG_FRAME_PLANES});
  frame.soft = fg_blur_add(frame.planes, 1);
  frame.broad = fg_blur_add(frame.soft, 2);
  return frame;
}

static FgStage *add_detail(FgStream *stream, Frame photo, Frame flash) {
  const FgFrameKernels *kernels = fg_frame_kernels(photo.planes->isa);
  FgStage *ratio = fg_stream_add(
      stream, (FgStage){.produce = kernels->light_ratio,
                        .inputs = {fg_input(photo.broad, 0), fg_input(flash.broad, 0)},
                        .planes = 3});
  return fg_stream_add(
      stream,
      (FgStage){.produce = kernels->detail,
                .inputs = {fg_input(photo.planes, 0), fg_input(photo.soft, 0),
                           fg_input(flash.planes, 0), fg_input(flash.soft, 0), fg_input(ratio, 0)},
                .planes = FG_DETAIL_PLANES});
}

static FgStage *add_fit(FgStream *stream, FgStage *detail) {
  const FgFitKernels *kernels = fg_fit_kernels(detail->isa);
  FgStage *sums = fg_stream_add(stream, (FgStage){.produce = kernels->sums,
                                                  .inputs = {fg_input(detail, FG_FIT_RADIUS)},
                                                  .step = FG_FIT_BLOCK,
                                                  .planes = FG_SUM_PLANES,
                                                  .scratch_base = FG_SUMS_SCRATCH});
  int reach = FG_FIT_WINDOW / 2 * FG_FIT_BLOCK;
  FgStage *corners =
      fg_stream_add(stream, (FgStage){.produce = kernels->solve,
                                      .inputs = {{sums, reach, reach - FG_FIT_BLOCK, 0}},
                                      .step = FG_FIT_BLOCK,
                                      .planes = FG_FIT_KERNELS * FG_FIT_TAPS,
                                      .scratch_base = FG_SOLVE_SCRATCH});
  return fg_stream_add(
      stream, (FgStage){.produce = kernels->apply,
                        .inputs = {fg_input(detail, FG_FIT_RADIUS), {corners, 0, FG_FIT_BLOCK, 0}},
                        .planes = 3 * FG_FIT_KERNELS,
                        .scratch_base = FG_APPLY_SCRATCH});
}

static FgStage *add_veto(FgStream *stream, FgStage *fit, FgStage *detail) {
  const FgVetoKernels *kernels = fg_veto_kernels(fit->isa);
  FgStage *evidence =
      fg_stream_add(stream, (FgStage){.produce = kernels->evidence,
                                      .inputs = {fg_input(fit, 0), fg_input(detail, 0)},
                                      .planes = FG_EVIDENCE_PLANES});
  FgStage *nearby = fg_blur_add(evidence, 1);
  return fg_stream_add(stream, (FgStage){.produce = kernels->veto,
                                         .inputs = {fg_input(fit, 0), fg_input(nearby, 0)},
                                         .planes = fit->planes});
}

FgFeatures fg_features_add(FgStream *stream, const FlashgrainSource *photo,
                           const FlashgrainSource *flash) {
  Frame ambient = add_frame(stream, photo);
  const FgFrameKernels *kernels = fg_frame_kernels(ambient.pixels->isa);
  FgFeatures features = {.pixels = ambient.pixels};
  features.photo = fg_stream_add(
      stream, (FgStage){.produce = kernels->fill,
                        .inputs = {fg_input(ambient.planes, 0), fg_input(ambient.soft, 0)},
                        .planes = 3});
  if (flash) {
    Frame lit = add_frame(stream, flash);
    features.flash = lit.planes;
    lit.planes = fg_stream_add(stream, (FgStage){.produce = kernels->despeckle,
                                                 .inputs = {fg_input(lit.planes, 1)},
                                                 .planes = FG_FRAME_PLANES});
    features.detail = add_detail(stream, ambient, lit);
    features.consistent = add_veto(stream, add_fit(stream, features.detail), features.detail);
  }
  return features;
}
