/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* OpenBLAS starts threads as it loads, and hosts load and unload plugins as they start.
 * So it is opened at first use, and never closed. */

#include "common.h"
#include "kernels/product.h"

#include <cblas.h>
#include <gmodule.h>

#define LIBRARY "libopenblas.so.0"

typedef __typeof__(cblas_sgemm) *Sgemm;

static gpointer open_sgemm(G_GNUC_UNUSED gpointer unused) {
  GModule *module = g_module_open(LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  gpointer sgemm = NULL, set_threads = NULL;
  if (!module || !g_module_symbol(module, "cblas_sgemm", &sgemm) ||
      !g_module_symbol(module, "openblas_set_num_threads", &set_threads))
    return NULL;
  g_module_make_resident(module);
  ((void (*)(int))set_threads)(1);
  return sgemm;
}

static Sgemm sgemm(void) {
  static GOnce once = G_ONCE_INIT;
  return (Sgemm)g_once(&once, open_sgemm, NULL);
}

gboolean fg_product_prepare(FgIsa isa, GError **error) {
  if (isa != FG_ISA_PORTABLE || sgemm())
    return TRUE;
  g_set_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_RESOURCES,
              _("This processor needs OpenBLAS, and %s could not be loaded"), LIBRARY);
  return FALSE;
}

void fg_blas_multiply(const FgProduct *product) {
  gboolean by_row = product->a_depth_stride == 1;
  sgemm()(CblasRowMajor, by_row ? CblasNoTrans : CblasTrans, CblasNoTrans, product->rows,
          product->columns, product->depth, 1, product->a,
          by_row ? MAX(product->a_row_stride, product->depth) : product->a_depth_stride, product->b,
          product->columns, product->accumulate ? 1 : 0, product->c, product->columns);
}
