/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "kernels/resample.h"

#include "kernels/simd.h"

enum { TAPS = 2 * FG_RESAMPLE_REACH };

FG_INLINE void cubic_weights(vec t, float weights[TAPS][FG_LANES]) {
  vec_store(weights[0], ((1 - 0.5F * t) * t - 0.5F) * t);
  vec_store(weights[1], (1.5F * t - 2.5F) * t * t + 1);
  vec_store(weights[2], ((2 - 1.5F * t) * t + 0.5F) * t);
  vec_store(weights[3], (0.5F * t - 0.5F) * t * t);
}

/* For each lane, along one axis. */
typedef struct {
  gint32 first[FG_LANES], inside[FG_LANES];
  float weights[TAPS][FG_LANES];
} Taps;

FG_INLINE void find_taps(const FgPoint *points, int count, int axis, int start, int length,
                         Taps *taps) {
  vec at = {0};
  FG_UNROLL (lane, FG_LANES)
    at[lane] = points[MIN(lane, count - 1)][axis];
  ivec inside = (at >= (float)(start + FG_RESAMPLE_REACH)) &
                (at < (float)(start + length - FG_RESAMPLE_REACH));
  at = vec_select(inside, at - ((float)start + 0.5F), vec_of(0));
  ivec whole = __builtin_convertvector(at, ivec), first = whole - 1;
  memcpy(taps->first, &first, sizeof first);
  memcpy(taps->inside, &inside, sizeof inside);
  cubic_weights(at - __builtin_convertvector(whole, vec), taps->weights);
}

FG_INLINE FgQuad interpolate(const float *first, gsize stride, const Taps *across, const Taps *down,
                             int lane) {
  typedef float TwoPixels __attribute__((vector_size(32), aligned(4), may_alias));
  union {
    TwoPixels halves[2];
    FgQuad pixels[TAPS];
  } row = {0};
  FG_UNROLL (y, TAPS)
    FG_UNROLL (half, 2)
      row.halves[half] += down->weights[y][lane] * ((const TwoPixels *)(first + y * stride))[half];
  FgQuad sum = {0};
  FG_UNROLL (x, TAPS)
    sum += across->weights[x][lane] * row.pixels[x];
  return sum * (sum[3] > 0.5F ? 1 / sum[3] : 0);
}

static void sample(const FlashgrainBuffer *padded, const FgPoint *points, int count, FgQuad *out) {
  const FlashgrainBuffer frame = *padded;
  for (; count > 0; count -= FG_LANES, points += FG_LANES, out += FG_LANES) {
    Taps across, down;
    find_taps(points, count, 0, frame.rect.x, frame.rect.width, &across);
    find_taps(points, count, 1, frame.rect.y, frame.rect.height, &down);
    for (int lane = 0; lane < MIN(count, FG_LANES); lane++) {
      gsize at = down.first[lane] * frame.stride + 4 * (gsize)across.first[lane];
      out[lane] = (FgQuad){0};
      if (across.inside[lane] & down.inside[lane])
        out[lane] = interpolate(frame.pixels + at, frame.stride, &across, &down, lane);
    }
  }
}

const FgResampleKernels FG_BUILD(fg_resample_kernels) = {sample};
