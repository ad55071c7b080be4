/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "denoise/model.h"

#include "common.h"
#include "kernels/combine.h"
#include "kernels/product.h"

#include <string.h>

#define FORMAT_VERSION 1

typedef struct {
  FgModel *model;
  const FgWeights *weights;
  const char *prefix;
  GError **error;
} Loader;

static float *keep(const Loader *loader, gsize floats) {
  float *memory = fg_arena_take(loader->model->memory, sizeof(float) * floats);
  if (!memory)
    fg_out_of_memory(loader->error);
  return memory;
}

/* outputs is 0 where the file decides. */
static gboolean load_layer(const Loader *loader, const char *name, gsize side, int inputs,
                           int outputs, FgConvolution *layer) {
  g_autofree char *weight_name = g_strconcat(loader->prefix, name, ".weight", NULL);
  g_autofree char *bias_name = g_strconcat(loader->prefix, name, ".bias", NULL);
  gsize width = outputs;
  if (!outputs && !fg_weights_shape(loader->weights, bias_name, 1, &width, loader->error))
    return FALSE;
  if (!outputs && (width == 0 || width > FG_MAX_WIDTH || width % FG_MAX_LANES))
    return fg_weights_reject(loader->weights, bias_name, loader->error);
  gsize shape[] = {side, side, inputs, width}, matrix = inputs * width;
  g_autofree float *taps = fg_weights_tensor(loader->weights, weight_name, 4, shape, loader->error);
  g_autofree float *bias =
      taps ? fg_weights_tensor(loader->weights, bias_name, 1, &width, loader->error) : NULL;
  float *memory = bias ? keep(loader, width + matrix * (side == 1 ? 1 : FG_TILE_POINTS)) : NULL;
  if (!memory)
    return FALSE;
  *layer = (FgConvolution){inputs, (int)width, memory + width, memory, FALSE};
  memcpy(layer->bias, bias, sizeof(float) * width);
  if (side == 1)
    memcpy(layer->weights, taps, sizeof(float) * matrix);
  else
    fg_winograd_kernels(loader->model->isa)->transform_weights(layer, taps);
  return TRUE;
}

static gboolean has_layer(const Loader *loader, const char *name) {
  g_autofree char *weight_name = g_strconcat(loader->prefix, name, ".weight", NULL);
  return fg_weights_has(loader->weights, weight_name);
}

static gboolean load_blocks(const Loader *loader, const char *half, int level, int width,
                            FgBlocks *blocks) {
  for (int i = 0;; i++) {
    g_autofree char *first = g_strdup_printf("%s.%d.%d.first", half, level, i);
    g_autofree char *second = g_strdup_printf("%s.%d.%d.second", half, level, i);
    if (!has_layer(loader, first))
      return TRUE;
    if (i == FG_MAX_BLOCKS)
      return fg_weights_reject(loader->weights, first, loader->error);
    if (!load_layer(loader, first, 3, width, width, &blocks->first[i]) ||
        !load_layer(loader, second, 3, width, width, &blocks->second[i]))
      return FALSE;
    blocks->first[i].gated = TRUE;
    blocks->count++;
  }
}

/* Puts the weights for the upper two pixels first, and then those for the lower two. */
static void sort_by_row(const FgConvolution *up) {
  gsize inputs = up->inputs, half = up->outputs / 2;
  g_autofree float *mixed = g_memdup2(up->weights, sizeof(float) * 2 * inputs * half);
  for (gsize i = 0; i < 2 * inputs; i++)
    memcpy(up->weights + (i % 2 * inputs + i / 2) * half, mixed + i * half, sizeof(float) * half);
}

static gboolean load_levels(const Loader *loader, int width) {
  for (int i = 0;; i++) {
    FgLevel *level = &loader->model->levels[loader->model->level_count++];
    g_autofree char *down = g_strdup_printf("down.%d", i);
    g_autofree char *up = g_strdup_printf("up.%d", i);
    if (!load_blocks(loader, "encoder", i, width, &level->encoder))
      return FALSE;
    if (!has_layer(loader, down))
      return TRUE;
    if (i + 1 == FG_MAX_LEVELS)
      return fg_weights_reject(loader->weights, down, loader->error);
    if (!load_layer(loader, down, 1, 4 * width, 0, &level->down) ||
        !load_layer(loader, up, 1, level->down.outputs, 4 * width, &level->up) ||
        !load_blocks(loader, "decoder", i, width, &level->decoder))
      return FALSE;
    sort_by_row(&level->up);
    width = level->down.outputs;
  }
}

FgModel *fg_model_new(const FgWeights *weights, gboolean guided, FgIsa isa, GError **error) {
  g_autoptr(FgModel) model = g_new0(FgModel, 1);
  model->isa = isa;
  model->memory = fg_arena_new();
  Loader loader = {model, weights, guided ? "guided." : "alone.", error};
  if (fg_weights_check_format(weights, "denoise", FORMAT_VERSION, error) &&
      load_layer(&loader, "stem", 3, guided ? FG_GUIDED_INPUTS : FG_ALONE_INPUTS, 0,
                 &model->stem) &&
      load_levels(&loader, model->stem.outputs) &&
      load_layer(&loader, "head", 3, model->stem.outputs, FG_NETWORK_OUTPUTS, &model->head) &&
      fg_product_prepare(isa, error))
    return g_steal_pointer(&model);
  return NULL;
}

void fg_model_free(FgModel *model) {
  fg_arena_unref(model->memory);
  g_free(model);
}
