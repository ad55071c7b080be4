/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "kernels/frame.h"

#include "kernels/shuffle.h"

#include <float.h>

/* Keeps the ratio of two dark, noisy values near 1. */
#define RATIO_FLOOR 0.08F
#define MAX_RATIO 4
/* No lens draws one pixel this much brighter than all those around it. */
#define LEAST_SPECK 0.1F

FG_INLINE vec tame(vec value) {
  if (!vec_any((value < FG_LOW_KNEE) | (value > FG_HIGH_KNEE)))
    return value;
  for (int lane = 0; lane < FG_LANES; lane++)
    value[lane] = fg_compress(value[lane]);
  return value;
}

static void split(FgStage *stage, int y) {
  for (int x = stage->left; x < stage->right; x += FG_LANES) {
    vec rgba[4];
    vec_load_rgba(fg_stage_at(stage->inputs[0].stage, x, y), rgba);
    ivec valid = rgba[3] > 0;
    for (int c = 0; c < 3; c++)
      valid &= vec_abs(rgba[c]) <= FLT_MAX;
    float *out = fg_stage_out(stage, x, y);
    for (int c = 0; c < 3; c++)
      vec_store(out + c * stage->plane_stride, tame(vec_select(valid, rgba[c], vec_of(0))));
    vec_store(out + FG_FRAME_VALID * stage->plane_stride, vec_select(valid, vec_of(1), vec_of(0)));
  }
}

static void despeckle(FgStage *stage, int y) {
  FgRow rows[] = {fg_input_row(stage, 0, y - 1), fg_input_row(stage, 0, y),
                  fg_input_row(stage, 0, y + 1)};
  for (gssize plane = 0; plane < FG_FRAME_PLANES; plane++)
    for (int x = stage->left; x < stage->right; x += FG_LANES) {
      gssize at = plane * rows[1].plane_stride + x;
      vec value = vec_load(rows[1].first + at);
      vec least = vec_of(INFINITY), most = -least;
      FG_UNROLL (i, 9)
        if (i != 4) {
          vec neighbour = vec_load(rows[i / 3].first + at + i % 3 - 1);
          least = vec_min(least, neighbour);
          most = vec_max(most, neighbour);
        }
      if (plane != FG_FRAME_VALID)
        value = vec_select(value - most > most - least + LEAST_SPECK, (least + most) * 0.5F, value);
      vec_store(fg_stage_out(stage, x, y) + plane * stage->plane_stride, value);
    }
}

FG_INLINE vec gaussian(const float *const taps[], gssize offset) {
  /* A standard deviation of 2.6 taps. */
  static const float weights[FG_BLUR_RADIUS + 1] = {0.1552F, 0.1442F, 0.1155F, 0.0798F,
                                                    0.0476F, 0.0245F, 0.0108F};
  vec sum = weights[0] * vec_load(taps[FG_BLUR_RADIUS] + offset);
  for (int i = 1; i <= FG_BLUR_RADIUS; i++)
    sum += weights[i] * (vec_load(taps[FG_BLUR_RADIUS - i] + offset) +
                         vec_load(taps[FG_BLUR_RADIUS + i] + offset));
  return sum;
}

static void blur_row(FgStage *stage, gsize plane, int y) {
  const FgStage *in = stage->inputs[0].stage;
  int spread = stage->inputs[0].before / FG_BLUR_RADIUS, width = stage->right - stage->left;
  float *column_sums = stage->scratch + FG_MAX_LANES;
  const float *rows[2 * FG_BLUR_RADIUS + 1], *columns[2 * FG_BLUR_RADIUS + 1];
  for (int i = 0; i <= 2 * FG_BLUR_RADIUS; i++) {
    int offset = (i - FG_BLUR_RADIUS) * spread;
    rows[i] = fg_stage_at(in, stage->left, y + offset) + plane * in->plane_stride;
    columns[i] = column_sums + offset;
  }
  for (int x = -FG_MAX_LANES; x < width + 2 * FG_MAX_LANES; x += FG_LANES)
    vec_store(column_sums + x, gaussian(rows, x));
  float *out = fg_stage_out(stage, stage->left, y) + plane * stage->plane_stride;
  for (int x = 0; x < width; x += FG_LANES)
    vec_store(out + x, gaussian(columns, x));
}

/* One plane at a time, whose rows stay in cache for the whole band. */
static void blur(FgStage *stage, int y) {
  for (int plane = 0; plane < stage->planes; plane++)
    for (int row = y; row < y + stage->band; row++)
      blur_row(stage, plane, row);
}

typedef struct {
  vec colour[3], valid;
} Pixel;

FG_INLINE Pixel pixel_at(const FgStage *stage, int input, int x, int y) {
  const FgStage *frame = stage->inputs[input].stage;
  const float *at = fg_stage_at(frame, x, y);
  gsize stride = frame->plane_stride;
  return (Pixel){{vec_load(at), vec_load(at + stride), vec_load(at + 2 * stride)},
                 vec_load(at + FG_FRAME_VALID * stride)};
}

/* The mean of just the usable pixels under a blur. */
FG_INLINE Pixel mean_at(const FgStage *stage, int input, int x, int y) {
  Pixel mean = pixel_at(stage, input, x, y);
  vec scale = 1 / vec_max(mean.valid, vec_of(1e-6F));
  for (int c = 0; c < 3; c++)
    mean.colour[c] *= scale;
  return mean;
}

static void light_ratio(FgStage *stage, int y) {
  for (int x = stage->left; x < stage->right; x += FG_LANES) {
    Pixel photo = mean_at(stage, 0, x, y), flash = mean_at(stage, 1, x, y);
    for (int c = 0; c < 3; c++) {
      vec ratio = (vec_max(photo.colour[c], vec_of(0)) + RATIO_FLOOR) /
                  (vec_max(flash.colour[c], vec_of(0)) + RATIO_FLOOR);
      vec_store(fg_stage_out(stage, x, y) + c * stage->plane_stride,
                vec_min(ratio, vec_of(MAX_RATIO)));
    }
  }
}

static void detail(FgStage *stage, int y) {
  const FgStage *ratios = stage->inputs[4].stage;
  gsize stride = stage->plane_stride;
  for (int x = stage->left; x < stage->right; x += FG_LANES) {
    Pixel photo = pixel_at(stage, 0, x, y), photo_light = mean_at(stage, 1, x, y);
    Pixel flash = pixel_at(stage, 2, x, y), flash_light = mean_at(stage, 3, x, y);
    vec valid = photo.valid * flash.valid, guide = {0}, target = {0};
    float *out = fg_stage_out(stage, x, y);
    for (int c = 0; c < 3; c++) {
      vec ratio = vec_load(fg_stage_at(ratios, x, y) + c * ratios->plane_stride);
      vec relit = (flash.colour[c] - flash_light.colour[c]) * ratio * valid;
      vec_store(out + c * stride, relit);
      guide += relit;
      target += photo.colour[c] - photo_light.colour[c];
    }
    vec_store(out + FG_DETAIL_GUIDE * stride, guide * (1.F / 3));
    vec_store(out + FG_DETAIL_TARGET * stride, target * valid * (1.F / 3));
    vec_store(out + FG_DETAIL_VALID * stride, valid);
  }
}

static void fill(FgStage *stage, int y) {
  for (int x = stage->left; x < stage->right; x += FG_LANES) {
    Pixel photo = pixel_at(stage, 0, x, y), light = mean_at(stage, 1, x, y);
    for (int c = 0; c < 3; c++)
      vec_store(fg_stage_out(stage, x, y) + c * stage->plane_stride,
                vec_select(photo.valid > 0, photo.colour[c], light.colour[c]));
  }
}

const FgFrameKernels FG_BUILD(fg_frame_kernels) = {split,       despeckle, blur,
                                                   light_ratio, detail,    fill};
