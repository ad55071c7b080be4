/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* A matrix and sRGB's curve, which is straight below 0 and goes on above 1. */

#include "colour/colour.h"
#include "kernels/shuffle.h"

/* Within 4% of value^(-1/degree), since a float's bits are nearly its logarithm. */
FG_INLINE vec rough_inverse_root(vec value, float degree) {
  const float bits_of_one = (127 - 0.057F) * 0x1p23F;
  vec bits = __builtin_convertvector((ivec)value, vec);
  return (vec) __builtin_convertvector(bits_of_one * (1 + 1 / degree) - bits * (1 / degree), ivec);
}

/* The power 1/2.4 is root * root^(-1/6). The series is miss^(-1/6). */
FG_INLINE vec encode(vec linear) {
  vec root = vec_sqrt(vec_abs(linear)), guess = rough_inverse_root(root, 6);
  vec square = guess * guess, rough = root * guess, miss = rough * guess * (square * square);
  vec series =
      1.39987049F +
      miss * (-0.83379869F + miss * (0.6992043F + miss * (-0.32983569F + miss * 0.06455995F)));
  return vec_select(linear > 0.0031308F, 1.055F * rough * series - 0.055F, 12.92F * linear);
}

/* The power 2.4 is (base * base^(-1/5))^3. The series is miss^(-3/5). */
FG_INLINE vec decode(vec encoded) {
  vec base = encoded * (1 / 1.055F) + 0.055F / 1.055F, guess = rough_inverse_root(base, 5);
  vec square = guess * guess, rough = base * guess, miss = rough * (square * square);
  vec series =
      2.92762575F +
      miss * (-4.52750332F + miss * (4.29592183F + miss * (-2.11987781F + miss * 0.42383475F)));
  return vec_select(encoded > 0.04045F, rough * rough * rough * series, encoded * (1 / 12.92F));
}

FG_INLINE void convert_vector(const FgColourSpace *space, gboolean inwards, const float *from,
                              float *to) {
  vec in[4], out[4];
  vec_load_rgba(from, in);
  if (space->is_linear && !inwards) {
#pragma GCC unroll 3
    for (int c = 0; c < 3; c++)
      in[c] = decode(in[c]);
  }
#pragma GCC unroll 3
  for (int c = 0; c < 3; c++) {
    const float *row = inwards ? space->to_core[c] : space->from_core[c];
    out[c] = row[0] * in[0] + row[1] * in[1] + row[2] * in[2];
  }
  if (space->is_linear && inwards) {
#pragma GCC unroll 3
    for (int c = 0; c < 3; c++)
      out[c] = encode(out[c]);
  }
  out[3] = space->is_opaque ? vec_of(1) : in[3];
  vec_store_rgba(to, out);
}

/* The last pixels take the same instructions as the rest, so that no result depends on a tile. */
FG_INLINE void convert(const FgColourSpace *space, gboolean inwards, const float *from, float *to,
                       int count) {
  float last[4 * FG_LANES] = {0};
  const int whole = count - count % FG_LANES;
  const gsize last_size = sizeof(float) * 4 * (count - whole);
  memcpy(last, from + 4 * whole, last_size);
  for (int x = 0; x < count; x += FG_LANES)
    convert_vector(space, inwards, x < whole ? from + 4 * x : last, x < whole ? to + 4 * x : last);
  memcpy(to + 4 * whole, last, last_size);
}

static void to_core(const FgColourSpace *space, const float *from, float *to, int count) {
  convert(space, TRUE, from, to, count);
}

static void from_core(const FgColourSpace *space, const float *from, float *to, int count) {
  convert(space, FALSE, from, to, count);
}

const FgColourKernels FG_BUILD(fg_colour_kernels) = {to_core, from_core};
