/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Matrix products: our own blocked ones on AVX2 and AVX-512, and OpenBLAS's elsewhere. */

#ifndef FG_KERNELS_PRODUCT_H
#define FG_KERNELS_PRODUCT_H

#include "kernels/isa.h"

/* c = a b, or c += a b. b and c are dense and row-major, and columns is a multiple of
 * FG_MAX_LANES. One of a's two strides is 1. */
typedef struct {
  int rows, depth, columns;
  const float *a;
  int a_row_stride, a_depth_stride;
  const float *b;
  float *c;
  gboolean accumulate;
} FgProduct;

typedef struct {
  void (*multiply)(const FgProduct *product);
} FgProductKernels;

FG_DECLARE_KERNELS(FgProductKernels, fg_product_kernels)

/* Loads OpenBLAS if this instruction set needs it. Call it before multiply. */
gboolean fg_product_prepare(FgIsa isa, GError **error);

void fg_blas_multiply(const FgProduct *product);

#endif
