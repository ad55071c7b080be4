/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Prints, as JSON, billions of multiply-adds a second on one core: the processor's peak,
 * and the 3x3 layers counted as direct convolution, with our products and with OpenBLAS's. */

#include "common.h"
#include "kernels/product.h"
#include "kernels/winograd.h"

enum { WIDTH = FG_TILE * FG_TILE_BATCH * 4, HEIGHT = 16, CHAINS = 12, ROUNDS = 2000000, RUNS = 20 };

/* Independent sums, enough to fill the processor's pipelines. */
#define DEFINE_PEAK(name, lanes, attributes)                                                       \
  attributes static double name(void) {                                                            \
    typedef float Vector __attribute__((vector_size(4 * (lanes))));                                \
    volatile float seed = 0.5F;                                                                    \
    Vector sums[CHAINS], factor = seed + (Vector){0};                                              \
    for (int i = 0; i < CHAINS; i++)                                                               \
      sums[i] = factor + seed * (float)i;                                                          \
    gint64 start = g_get_monotonic_time();                                                         \
    for (int round = 0; round < ROUNDS; round++)                                                   \
      _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++) sums[i] =                          \
          sums[i] * factor + factor;                                                               \
    for (int i = 0; i < CHAINS; i++)                                                               \
      seed += sums[i][0];                                                                          \
    return 1e-3 * ROUNDS * CHAINS * (lanes) / (double)(g_get_monotonic_time() - start);            \
  }

DEFINE_PEAK(peak_portable, 4, )
#ifdef __x86_64__
DEFINE_PEAK(peak_avx2, 8, __attribute__((target("avx2,fma"))))
DEFINE_PEAK(peak_avx512, 16, __attribute__((target("avx512f"))))
#endif

static double peak(void) {
#ifdef __x86_64__
  if (fg_isa() >= FG_ISA_AVX2)
    return fg_isa() == FG_ISA_AVX2 ? peak_avx2() : peak_avx512();
#endif
  return peak_portable();
}

static float *filled(gsize count) {
  float *values = fg_try_alloc0(sizeof(float) * count);
  g_assert(values);
  for (gsize i = 0; i < count; i++)
    values[i] = (float)g_random_double_range(-1, 1);
  return values;
}

static double convolution_rate(FgIsa isa, int channels) {
  gsize row = (gsize)(WIDTH + 2) * channels, matrix = (gsize)channels * channels;
  FgConvolution layer = {channels, channels, filled(FG_TILE_POINTS * matrix), filled(channels),
                         TRUE};
  float *in = filled(row * (HEIGHT + 2)), *out = filled(row * HEIGHT);
  float *scratch = filled(fg_winograd_scratch(&layer));
  gint64 least = G_MAXINT64;
  for (int run = 0; run < RUNS; run++) {
    gint64 start = g_get_monotonic_time();
    FgTile tiles[FG_TILE_BATCH] = {0};
    for (gsize i = 0; i < WIDTH * HEIGHT / (FG_TILE * FG_TILE); i++) {
      gsize corner = (i / (WIDTH / FG_TILE) * row + i % (WIDTH / FG_TILE) * channels) * FG_TILE;
      for (gsize y = 0; y < FG_TILE_READ; y++)
        tiles[i % FG_TILE_BATCH].in[y] = in + corner + y * row;
      for (gsize y = 0; y < FG_TILE; y++)
        tiles[i % FG_TILE_BATCH].out[y] = out + corner + y * row;
      if ((i + 1) % FG_TILE_BATCH == 0)
        fg_winograd_kernels(isa)->convolve(&layer, tiles, FG_TILE_BATCH, scratch);
    }
    gint64 elapsed = g_get_monotonic_time() - start;
    least = MIN(least, elapsed);
  }
  float *memory[] = {layer.weights, layer.bias, in, out, scratch};
  for (gsize i = 0; i < G_N_ELEMENTS(memory); i++)
    fg_free(memory[i]);
  return 9e-3 * WIDTH * HEIGHT * (double)matrix / (double)least;
}

int main(void) {
  g_assert(fg_product_prepare(FG_ISA_PORTABLE, NULL));
  double best = 0;
  for (int run = 0; run < RUNS; run++) {
    double rate = peak();
    best = MAX(best, rate);
  }
  g_print("{\"isa\": \"%s\", \"peak\": %.1f", fg_isa_name(fg_isa()), best);
  for (int channels = 32; channels <= 96; channels += 32)
    g_print(", \"%d\": %.1f, \"openblas %d\": %.1f", channels, convolution_rate(fg_isa(), channels),
            channels, convolution_rate(FG_ISA_PORTABLE, channels));
  g_print("}\n");
  return 0;
}
