/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* What the kernel that writes table entries and the one that reads them must agree on. */

#ifndef FG_NOISE_ENTRY_H
#define FG_NOISE_ENTRY_H

#include "kernels/shuffle.h"
#include "noise/kernels.h"

/* Nodes lie closer together near black and white, where noise changes fastest. */
FG_INLINE vec table_place(vec value) {
  return (1 + vec_sqrt(value) - vec_sqrt(1 - value)) * (0.5F * (FG_TABLE_SIDE - 1));
}

FG_INLINE vec table_value(vec place) {
  vec offset = place / (0.5F * (FG_TABLE_SIDE - 1)) - 1;
  return vec_clamp(0.5F + 0.5F * offset * vec_sqrt(2 - offset * offset), 0, 1);
}

FG_INLINE vec curve_at(const vec *curve, vec score) {
  vec value = curve[0] + curve[1] * score;
  for (int knot = 0; knot < FG_FLOW_KNOTS - 1; knot++) {
    vec past = score - (FG_FLOW_FIRST_KNOT + knot), inside = vec_clamp(past, 0, 1);
    value += curve[2 + knot] * (inside * (past - 0.5F * inside));
  }
  return value;
}

FG_INLINE vec apply_toe(vec noise, vec clean, float slope) {
  return noise - (1 - slope) * vec_min(noise + clean, vec_of(0));
}

/* The row of the mixing that gives this channel a score of unit variance. */
FG_INLINE void mixing_row(const vec *entry, int c, const float covariance[3][3], vec row[3]) {
  const vec *shares = entry + c * FG_ENTRY_CHANNEL + FG_ENTRY_MIXING;
  int d = (c + 1) % 3, e = (c + 2) % 3;
  vec variance = covariance[c][c] +
                 shares[0] * (2 * covariance[c][d] + shares[0] * covariance[d][d] +
                              shares[1] * (2 * covariance[d][e])) +
                 shares[1] * (2 * covariance[c][e] + shares[1] * covariance[e][e]);
  row[c] = 1 / vec_sqrt(vec_max(variance, vec_of(1e-12F)));
  row[d] = row[c] * shares[0];
  row[e] = row[c] * shares[1];
}

#endif
