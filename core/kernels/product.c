/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "kernels/product.h"

#include "kernels/simd.h"

#if FG_LANES == 4

const FgProductKernels FG_BUILD(fg_product_kernels) = {fg_blas_multiply};

#else

/* As many sums as leave registers for one row of b and one value of a. */
enum { BLOCK_ROWS = FG_LANES == 16 ? 12 : 6, BLOCK_VECTORS = 2 };

FG_INLINE void multiply_block(const FgProduct *product, gsize row, gsize column, int rows,
                              int vectors) {
  gsize columns = product->columns, row_stride = product->a_row_stride;
  gsize depth_stride = product->a_depth_stride, next_matrix = columns * product->depth;
  const float *a = product->a + row * row_stride, *b = product->b + column;
  float *c = product->c + row * columns + column;
  vec sums[BLOCK_ROWS][BLOCK_VECTORS];
  FG_UNROLL (i, rows)
    FG_UNROLL (j, vectors) {
      sums[i][j] = product->accumulate ? vec_load(c + i * columns + j * FG_LANES) : vec_of(0);
    }
  for (const float *end = b + next_matrix; b < end; a += depth_stride, b += columns) {
    /* A convolution's matrices follow each other in memory, and do not all fit in cache. */
    __builtin_prefetch(b + next_matrix, 0, 2);
    FG_UNROLL (i, rows)
      FG_UNROLL (j, vectors) {
        sums[i][j] += a[i * row_stride] * vec_load(b + j * FG_LANES);
      }
  }
  FG_UNROLL (i, rows)
    FG_UNROLL (j, vectors) {
      vec_store(c + i * columns + j * FG_LANES, sums[i][j]);
    }
}

FG_INLINE void multiply_columns(const FgProduct *product, int column, int vectors) {
  int row = 0;
  for (; row + BLOCK_ROWS <= product->rows; row += BLOCK_ROWS)
    multiply_block(product, row, column, BLOCK_ROWS, vectors);
  for (; row + 4 <= product->rows; row += 4)
    multiply_block(product, row, column, 4, vectors);
  for (; row + 2 <= product->rows; row += 2)
    multiply_block(product, row, column, 2, vectors);
  if (row < product->rows)
    multiply_block(product, row, column, 1, vectors);
}

static void multiply(const FgProduct *shared) {
  /* A copy, which no store can alias. */
  FgProduct product = *shared;
  int column = 0;
  for (; column + BLOCK_VECTORS * FG_LANES <= product.columns; column += BLOCK_VECTORS * FG_LANES)
    multiply_columns(&product, column, BLOCK_VECTORS);
  if (column < product.columns)
    multiply_columns(&product, column, 1);
}

const FgProductKernels FG_BUILD(fg_product_kernels) = {multiply};

#endif
