/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "kernels/product.h"

#include "kernels/simd.h"

#if FG_LANES == 4

const FgProductKernels FG_BUILD(fg_product_kernels) = {fg_blas_multiply};

#else

/* As many sums as leave registers for one row of b and one value of a. */
enum { BLOCK_ROWS = FG_LANES == 16 ? 12 : 6, BLOCK_VECTORS = 2 };

FG_INLINE void multiply_block(const FgProduct *product, const float *a, const float *b, float *c,
                              int rows, int vectors) {
  gsize columns = product->columns, row_stride = product->a_row_stride;
  gsize depth_stride = product->a_depth_stride, next_matrix = columns * product->depth;
  const float *end = b + next_matrix;
  vec sums[BLOCK_ROWS][BLOCK_VECTORS] = {0};
  do {
    /* A convolution's matrices follow each other in memory, and do not all fit in cache. */
    __builtin_prefetch(b + next_matrix, 0, 2);
    FG_UNROLL (i, rows)
      FG_UNROLL (j, vectors)
        sums[i][j] += a[i * row_stride] * vec_load(b + j * FG_LANES);
    a += depth_stride;
    b += columns;
  } while (b < end);
  gboolean accumulate = product->accumulate;
  FG_UNROLL (i, rows) {
    FG_UNROLL (j, vectors) {
      float *out = c + j * FG_LANES;
      vec_store(out, accumulate ? vec_load(out) + sums[i][j] : sums[i][j]);
    }
    c += columns;
  }
}

/* Inlined, it would share its registers with the loops around it. */
__attribute__((noinline)) static void multiply_full_block(const FgProduct *product, const float *a,
                                                          const float *b, float *c) {
  multiply_block(product, a, b, c, BLOCK_ROWS, BLOCK_VECTORS);
}

FG_INLINE void multiply_columns(const FgProduct *product, int column, int vectors) {
  const float *b = product->b + column;
  for (gssize row = 0, rows; row < product->rows; row += rows) {
    const float *a = product->a + row * product->a_row_stride;
    float *c = product->c + row * product->columns + column;
    rows = product->rows - row;
    rows = rows >= BLOCK_ROWS ? BLOCK_ROWS : rows >= 4 ? 4 : rows >= 2 ? 2 : 1;
    if (rows == BLOCK_ROWS && vectors == BLOCK_VECTORS)
      multiply_full_block(product, a, b, c);
    else if (rows == BLOCK_ROWS)
      multiply_block(product, a, b, c, BLOCK_ROWS, 1);
    else if (rows == 4)
      multiply_block(product, a, b, c, 4, vectors);
    else if (rows == 2)
      multiply_block(product, a, b, c, 2, vectors);
    else
      multiply_block(product, a, b, c, 1, vectors);
  }
}

static void multiply(const FgProduct *product) {
  int column = 0;
  for (; column + BLOCK_VECTORS * FG_LANES <= product->columns; column += BLOCK_VECTORS * FG_LANES)
    multiply_columns(product, column, BLOCK_VECTORS);
  if (column < product->columns)
    multiply_columns(product, column, 1);
}

const FgProductKernels FG_BUILD(fg_product_kernels) = {multiply};

#endif
