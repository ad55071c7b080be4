/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The gate, the predicted filters and the transposition between them, with their gradients.
 * They would be a third of a training step in PyTorch. */

#include "common.h"
#include "kernels/winograd.h"
#include "vectorised.h"

static inline float opening(float z) {
  float above = MAX(FG_GATE_SLOPE * z, -1.F);
  return MIN(above, 1.F);
}

VECTORISED static void gate(gsize count, const float *x, const float *z, float *restrict out) {
  for (gsize i = 0; i < count; i++)
    out[i] = 0.5F * z[i] + (x[i] + 0.5F * z[i]) * opening(z[i]);
}

VECTORISED static void gate_gradient(gsize count, const float *x, const float *z, const float *dout,
                                     float *restrict dx, float *restrict dz) {
  for (gsize i = 0; i < count; i++) {
    float open = opening(z[i]), slope = __builtin_fabsf(open) < 1 ? FG_GATE_SLOPE : 0;
    dx[i] = dout[i] * open;
    dz[i] = dout[i] * (0.5F + 0.5F * open + (x[i] + 0.5F * z[i]) * slope);
  }
}

FLASHGRAIN_API void bridge_gate(gsize count, const float *x, const float *z, float *out) {
  gate(count, x, z, out);
}

FLASHGRAIN_API void bridge_gate_gradient(gsize count, const float *x, const float *z,
                                         const float *dout, float *dx, float *dz) {
  gate_gradient(count, x, z, dout, dx, dz);
}

/* One plane of the result gains a plane of weights times a shifted plane of the input. */
typedef struct {
  int out, weight, in, down, right;
} Term;

/* Tensors are [patch][plane][row][column], and the input is zero past its edges. */
typedef struct {
  int patches, height, width, outs, weights, ins, terms;
} Filter;

/* The parts of three planes that a term joins. */
typedef struct {
  gssize out, weight, in, rows, columns, stride;
} Overlap;

static Overlap overlap(const Filter *filter, const Term *term, gssize patch) {
  gssize stride = filter->width, plane = filter->height * stride;
  gssize first = MAX(0, -term->down) * stride + MAX(0, -term->right);
  return (Overlap){(patch * filter->outs + term->out) * plane + first,
                   (patch * filter->weights + term->weight) * plane + first,
                   (patch * filter->ins + term->in) * plane + first + term->down * stride +
                       term->right,
                   filter->height - ABS(term->down),
                   filter->width - ABS(term->right),
                   stride};
}

VECTORISED static void add_product(const Overlap *part, const float *a, const float *b,
                                   float *restrict sum) {
  for (gssize row = 0; row < part->rows * part->stride; row += part->stride)
    for (gssize i = row; i < row + part->columns; i++)
      sum[i] += a[i] * b[i];
}

/* Adds to out. */
FLASHGRAIN_API void bridge_filter(const Filter *filter, const Term *terms, const float *in,
                                  const float *weights, float *out) {
  for (int patch = 0; patch < filter->patches; patch++)
    for (const Term *term = terms; term < terms + filter->terms; term++) {
      Overlap part = overlap(filter, term, patch);
      add_product(&part, weights + part.weight, in + part.in, out + part.out);
    }
}

/* Adds to din and dweights. */
FLASHGRAIN_API void bridge_filter_gradient(const Filter *filter, const Term *terms, const float *in,
                                           const float *weights, const float *dout, float *din,
                                           float *dweights) {
  for (int patch = 0; patch < filter->patches; patch++)
    for (const Term *term = terms; term < terms + filter->terms; term++) {
      Overlap part = overlap(filter, term, patch);
      add_product(&part, dout + part.out, weights + part.weight, din + part.in);
      add_product(&part, dout + part.out, in + part.in, dweights + part.weight);
    }
}

enum { STRIP = 16 };

/* shape is matrices, rows and columns. Strips keep both sides within a few cache lines. */
FLASHGRAIN_API void bridge_transpose(const gsize shape[3], const float *in, float *restrict out) {
  gsize rows = shape[1], columns = shape[2];
  for (gsize matrix = 0; matrix < shape[0]; matrix++, in += rows * columns, out += rows * columns)
    for (gsize top = 0; top < rows; top += STRIP)
      for (gsize left = 0; left < columns; left += STRIP) {
        gsize height = MIN(STRIP, rows - top), width = MIN(STRIP, columns - left);
        float square[STRIP][STRIP];
        for (gsize y = 0; y < height; y++)
          for (gsize x = 0; x < width; x++)
            square[x][y] = in[(top + y) * columns + left + x];
        for (gsize x = 0; x < width; x++)
          for (gsize y = 0; y < height; y++)
            out[(left + x) * rows + top + y] = square[x][y];
      }
}
