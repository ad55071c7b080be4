/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Moves between interleaved pixels and vectors of one channel. */

#ifndef FG_SHUFFLE_H
#define FG_SHUFFLE_H

#include "kernels/simd.h"

#if FG_LANES == 16
#define FG_EVEN 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30
#define FG_ODD 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31
#define FG_ZIP_LOW 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define FG_ZIP_HIGH 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31
#elif FG_LANES == 8
#define FG_EVEN 0, 2, 4, 6, 8, 10, 12, 14
#define FG_ODD 1, 3, 5, 7, 9, 11, 13, 15
#define FG_ZIP_LOW 0, 8, 1, 9, 2, 10, 3, 11
#define FG_ZIP_HIGH 4, 12, 5, 13, 6, 14, 7, 15
#elif FG_LANES == 4
#define FG_EVEN 0, 2, 4, 6
#define FG_ODD 1, 3, 5, 7
#define FG_ZIP_LOW 0, 4, 1, 5
#define FG_ZIP_HIGH 2, 6, 3, 7
#else
#define FG_EVEN 0
#define FG_ODD 1
#define FG_ZIP_LOW 0
#define FG_ZIP_HIGH 1
#endif

FG_INLINE void vec_unzip(vec first, vec second, vec *even, vec *odd) {
  *even = __builtin_shufflevector(first, second, FG_EVEN);
  *odd = __builtin_shufflevector(first, second, FG_ODD);
}

FG_INLINE void vec_zip(vec even, vec odd, vec *first, vec *second) {
  *first = __builtin_shufflevector(even, odd, FG_ZIP_LOW);
  *second = __builtin_shufflevector(even, odd, FG_ZIP_HIGH);
}

FG_INLINE void vec_load_rgba(const float *pixels, vec rgba[4]) {
  vec red_blue[2], green_alpha[2];
  for (gsize i = 0; i < 2; i++)
    vec_unzip(vec_load(pixels + 2 * i * FG_LANES), vec_load(pixels + (2 * i + 1) * FG_LANES),
              &red_blue[i], &green_alpha[i]);
  vec_unzip(red_blue[0], red_blue[1], &rgba[0], &rgba[2]);
  vec_unzip(green_alpha[0], green_alpha[1], &rgba[1], &rgba[3]);
}

FG_INLINE void vec_store_rgba(float *pixels, const vec rgba[4]) {
  vec red_blue[2], green_alpha[2], first, second;
  vec_zip(rgba[0], rgba[2], &red_blue[0], &red_blue[1]);
  vec_zip(rgba[1], rgba[3], &green_alpha[0], &green_alpha[1]);
  for (gsize i = 0; i < 2; i++) {
    vec_zip(red_blue[i], green_alpha[i], &first, &second);
    vec_store(pixels + 2 * i * FG_LANES, first);
    vec_store(pixels + (2 * i + 1) * FG_LANES, second);
  }
}

FG_INLINE void vec_transpose(vec square[FG_LANES]) {
#pragma GCC unroll 4
  for (int round = 1; round < FG_LANES; round *= 2) {
    vec zipped[FG_LANES];
#pragma GCC unroll 8
    for (gssize i = 0; i < FG_LANES / 2; i++)
      vec_zip(square[i], square[i + FG_LANES / 2], &zipped[2 * i], &zipped[2 * i + 1]);
#pragma GCC unroll 16
    for (int i = 0; i < FG_LANES; i++)
      square[i] = zipped[i];
  }
}

/* Whether a comparison held in any lane. */
FG_INLINE gboolean vec_any(ivec mask) {
  gint32 any = 0;
  for (int lane = 0; lane < FG_LANES; lane++)
    any |= mask[lane];
  return any != 0;
}

#endif
