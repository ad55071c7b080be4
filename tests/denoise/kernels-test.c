/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Every build of every kernel, on random sizes, against plain loops or the reference build. */

#include "denoise/network.h"
#include "denoise/plan.h"
#include "kernels/product.h"
#include "picture.h"

#include <math.h>

#define SEED 20270104

static float *random_floats(GRand *rand, gsize count) {
  float *values = g_new(float, count);
  for (gsize i = 0; i < count; i++)
    values[i] = (float)g_rand_double_range(rand, -1, 1);
  return values;
}

static int random_width(GRand *rand) {
  return FG_MAX_LANES * g_rand_int_range(rand, 1, 5);
}

static void products_equal_plain_loops(gconstpointer data) {
  FgIsa isa = GPOINTER_TO_INT(data);
  g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);
  g_assert_true(fg_product_prepare(isa, NULL));
  for (int round = 0; round < 16; round++) {
    int rows = g_rand_int_range(rand, 1, 32), depth = g_rand_int_range(rand, 1, 70);
    int columns = random_width(rand);
    gsize size = (gsize)rows * columns;
    g_autofree float *a = random_floats(rand, (gsize)rows * depth);
    g_autofree float *b = random_floats(rand, (gsize)depth * columns);
    g_autofree float *before = random_floats(rand, size);
    g_autofree float *c = g_memdup2(before, sizeof(float) * size);
    FgProduct product = {rows, depth, columns,  a, round & 1 ? 1 : depth, round & 1 ? rows : 1,
                         b,    c,     round & 2};
    fg_product_kernels(isa)->multiply(&product);
    for (int i = 0; i < rows * columns; i++) {
      float sum = product.accumulate ? before[i] : 0;
      for (int k = 0; k < depth; k++)
        sum += a[i / columns * product.a_row_stride + k * product.a_depth_stride] *
               b[k * columns + i % columns];
      g_assert_cmpfloat_with_epsilon(c[i], sum, 1e-4);
    }
  }
}

static float convolve_directly(const FgConvolution *layer, const float *taps, const FgTile *tile,
                               int y, int x, int channel) {
  float sum =
      layer->bias[channel] + (tile->add[0] ? tile->add[y][x * layer->outputs + channel] : 0);
  for (int tap = 0; tap < 9; tap++)
    for (int i = 0; i < layer->inputs; i++)
      sum += tile->in[y + tap / 3][(x + tap % 3) * layer->inputs + i] *
             taps[(tap * layer->inputs + i) * layer->outputs + channel];
  if (!layer->gated)
    return sum;
  float input = tile->in[y + 1][(x + 1) * layer->inputs + channel];
  return sum / 2 + (input + sum / 2) * CLAMP(sum * 2 / 3, -1, 1);
}

static void winograd_equals_direct_convolution(gconstpointer data) {
  const FgWinogradKernels *kernels = fg_winograd_kernels(GPOINTER_TO_INT(data));
  g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);
  g_assert_true(fg_product_prepare(GPOINTER_TO_INT(data), NULL));
  for (int round = 0; round < 4; round++) {
    int inputs = random_width(rand), outputs = round & 1 ? inputs : random_width(rand);
    int count = round ? g_rand_int_range(rand, 1, 8) : FG_TILE_BATCH;
    gsize matrix = (gsize)inputs * outputs, in_row = (gsize)FG_TILE_READ * inputs;
    gsize out_row = (gsize)FG_TILE * outputs, out_size = out_row * FG_TILE * count;
    g_autofree float *taps = random_floats(rand, 9 * matrix);
    g_autofree float *weights = g_new(float, FG_TILE_POINTS *matrix);
    g_autofree float *bias = random_floats(rand, outputs);
    g_autofree float *in = random_floats(rand, in_row * FG_TILE_READ * count);
    g_autofree float *add = random_floats(rand, out_size);
    g_autofree float *out = g_new0(float, out_size);
    FgConvolution layer = {inputs, outputs, weights, bias, round & 1};
    g_autofree float *scratch = g_new(float, fg_winograd_scratch(&layer));
    FgTile tiles[FG_TILE_BATCH];
    for (int i = 0; i < count * FG_TILE_READ; i++)
      tiles[i / FG_TILE_READ].in[i % FG_TILE_READ] = in + i * in_row;
    for (int i = 0; i < count * FG_TILE; i++) {
      tiles[i / FG_TILE].add[i % FG_TILE] = round & 2 ? add + i * out_row : NULL;
      tiles[i / FG_TILE].out[i % FG_TILE] = out + i * out_row;
    }
    kernels->transform_weights(&layer, taps);
    kernels->convolve(&layer, tiles, count, scratch);
    for (int i = 0; i < (int)out_size; i++) {
      int pixel = i / outputs, row = pixel / FG_TILE;
      float direct = convolve_directly(&layer, taps, &tiles[row / FG_TILE], row % FG_TILE,
                                       pixel % FG_TILE, i % outputs);
      g_assert_cmpfloat_with_epsilon(out[i], direct, 2e-3);
    }
  }
}

static FlashgrainDenoisePlan built_in_plan(FgIsa isa) {
  g_autoptr(FgWeights) weights = fg_weights_open(NULL, "denoise", NULL);
  return (FlashgrainDenoisePlan){.alone = fg_model_new(weights, FALSE, isa, NULL),
                                 .guided = fg_model_new(weights, TRUE, isa, NULL)};
}

static FlashgrainRect random_rect(GRand *rand, int most_width, int most_height) {
  return (FlashgrainRect){g_rand_int_range(rand, -70, 70), g_rand_int_range(rand, -70, 70),
                          g_rand_int_range(rand, 1, most_width),
                          g_rand_int_range(rand, 1, most_height)};
}

/* Runs the stream as far as the frame kernels' detail, or the fit's result. */
static GArray *feature_planes(FgIsa isa, const Picture *photo, const Picture *flash, gboolean fit) {
  FlashgrainRect rect = photo->buffer.rect;
  g_autoptr(FgStream) stream = fg_stream_new(isa, rect, 1);
  FgFeatures features = fg_features_add(stream, &photo->source, &flash->source);
  const FgStage *last = fit ? features.consistent : fg_blur_add(features.detail, 1);
  GArray *values = g_array_new(FALSE, FALSE, sizeof(float));
  g_autoptr(FgArena) memory = fg_arena_new();
  g_assert_true(fg_stream_start(stream, rect, memory));
  for (int y = rect.y; y < rect.y + rect.height; y++) {
    g_assert_true(fg_stream_pull(stream, y, 1));
    for (int plane = 0; plane < last->planes; plane++)
      g_array_append_vals(values, fg_stage_at(last, rect.x, y) + plane * last->plane_stride,
                          rect.width);
  }
  return values;
}

static void features_equal_the_reference(gconstpointer data) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);
  for (int round = 0; round < 4; round++) {
    FlashgrainRect rect = round ? random_rect(rand, 120, 70) : (FlashgrainRect){-3, 2, 601, 9};
    g_autoptr(Picture) photo = picture_of_scene(rect, 1, NULL, 0.05F);
    g_autoptr(Picture) flash = picture_of_scene(rect, 1, NULL, 0);
    for (int fit = 0; fit < 2; fit++) {
      g_autoptr(GArray) found = feature_planes(GPOINTER_TO_INT(data), photo, flash, fit);
      g_autoptr(GArray) wanted = feature_planes(FG_ISA_REFERENCE, photo, flash, fit);
      for (guint i = 0; i < wanted->len; i++)
        g_assert_cmpfloat_with_epsilon(g_array_index(found, float, i),
                                       g_array_index(wanted, float, i), 2e-5);
    }
  }
}

static void renders_equal_the_reference(gconstpointer data) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);
  FlashgrainDenoisePlan plans[] = {built_in_plan(FG_ISA_REFERENCE),
                                   built_in_plan(GPOINTER_TO_INT(data))};
  for (int round = 0; round < 4; round++) {
    FlashgrainRect rect = random_rect(rand, 70, 24);
    g_autoptr(Picture) photo = picture_of_scene(rect, 1, NULL, 0.1F);
    g_autoptr(Picture) flash = picture_of_scene(rect, 1, NULL, 0);
    picture_pixel(photo, rect.x, rect.y)[1] = 9;
    FlashgrainDenoiseSettings settings = {0.9, 0.8, 0.7, round == 1 ? 1.5 : 1, round == 2};
    g_autoptr(Picture) found = picture_new(rect);
    g_autoptr(Picture) wanted = picture_new(rect);
    for (int i = 0; i < 2; i++) {
      FlashgrainSink sink = flashgrain_buffer_sink(i ? &found->buffer : &wanted->buffer);
      g_assert_true(flashgrain_denoise_render(&plans[i], &settings, &photo->source,
                                              round < 3 ? &flash->source : NULL, 1, &sink, NULL,
                                              NULL));
    }
    g_assert_cmpfloat(picture_distance(found, wanted), <, 1e-3);
  }
  for (int i = 0; i < 2; i++) {
    fg_model_free(plans[i].alone);
    fg_model_free(plans[i].guided);
  }
}

static void add(FgIsa isa, const char *name, GTestDataFunc test) {
  g_autofree char *path = g_strdup_printf("/kernels/%s/%s", fg_isa_name(isa), name);
  g_test_add_data_func(path, GINT_TO_POINTER(isa), test);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  for (FgIsa isa = FG_ISA_REFERENCE; isa <= fg_isa(); isa++) {
    add(isa, "product", products_equal_plain_loops);
    add(isa, "winograd", winograd_equals_direct_convolution);
    if (isa == FG_ISA_REFERENCE)
      continue;
    add(isa, "features", features_equal_the_reference);
    add(isa, "render", renders_equal_the_reference);
  }
  return g_test_run();
}
