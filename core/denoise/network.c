/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "denoise/network.h"

#include "kernels/combine.h"
#include "kernels/product.h"

#include <string.h>

static void convolve(FgStage *stage, int y) {
  const FgStage *in = stage->inputs[0].stage, *add = stage->inputs[1].stage;
  FgTile tiles[FG_TILE_BATCH] = {0};
  for (int x = stage->rect.x, count = 0; x < stage->right; x += FG_TILE) {
    FgTile *tile = &tiles[count++];
    for (int row = 0; row < FG_TILE_READ; row++)
      tile->in[row] = fg_stage_at(in, x - 1, y - 1 + row);
    for (int row = 0; row < FG_TILE; row++) {
      tile->add[row] = add ? fg_stage_at(add, x, y + row) : NULL;
      tile->out[row] = fg_stage_out(stage, x, y + row);
    }
    if (count == FG_TILE_BATCH || x + FG_TILE >= stage->right) {
      fg_winograd_kernels(stage->isa)->convolve(stage->data, tiles, count, stage->scratch);
      count = 0;
    }
  }
}

/* A 1x1 layer on pixels that follow each other. */
static void mix(const FgStage *stage, const float *in, int count, float *out) {
  const FgConvolution *layer = stage->data;
  for (gssize i = 0; i < count; i++)
    memcpy(out + i * layer->outputs, layer->bias, sizeof(float) * layer->outputs);
  fg_product_kernels(stage->isa)
      ->multiply(&(FgProduct){count, layer->inputs, layer->outputs, in, layer->inputs, 1,
                              layer->weights, out, TRUE});
}

static void go_down(FgStage *stage, int y) {
  const FgStage *in = stage->inputs[0].stage;
  gsize pair = 2 * (gsize)in->depth;
  for (int x = stage->rect.x; x < stage->right; x += FG_TILE_BATCH) {
    int count = MIN(FG_TILE_BATCH, stage->right - x);
    for (int i = 0; i < 2 * count; i++)
      memcpy(stage->scratch + i * pair, fg_stage_at(in, 2 * (x + i / 2), 2 * y + i % 2),
             sizeof(float) * pair);
    mix(stage, stage->scratch, count, fg_stage_out(stage, x, y));
  }
}

/* Keeps a level's pixels as they are, each holding the 2x2 that it becomes. */
static void widen(FgStage *stage, int y) {
  for (int x = stage->rect.x; x < stage->right; x += FG_TILE_BATCH)
    mix(stage, fg_stage_at(stage->inputs[0].stage, x, y), MIN(FG_TILE_BATCH, stage->right - x),
        fg_stage_out(stage, x, y));
}

static void go_up(FgStage *stage, int y) {
  for (int x = stage->rect.x; x < stage->right; x++) {
    gsize corner = 2 * (y & 1) + (x & 1);
    const float *skip = fg_stage_at(stage->inputs[0].stage, x, y);
    const float *deeper =
        fg_stage_at(stage->inputs[1].stage, x >> 1, y >> 1) + corner * stage->depth;
    float *restrict out = fg_stage_out(stage, x, y);
    for (int channel = 0; channel < stage->depth; channel++)
      out[channel] = skip[channel] + deeper[channel];
  }
}

static FgStage *add_convolution(const FgConvolution *layer, FgStage *in, FgStage *add) {
  return fg_stream_add(in->stream, (FgStage){.produce = convolve,
                                             .data = layer,
                                             .inputs = {fg_input(in, in->step), fg_input(add, 0)},
                                             .step = in->step,
                                             .depth = layer->outputs,
                                             .band = FG_TILE,
                                             .scratch_base = fg_winograd_scratch(layer)});
}

static FgStage *add_blocks(const FgBlocks *blocks, FgStage *in) {
  for (int i = 0; i < blocks->count; i++)
    in = add_convolution(&blocks->second[i], add_convolution(&blocks->first[i], in, NULL), in);
  return in;
}

static FgStage *add_mixing(FgProduceFunc produce, const FgConvolution *layer, FgStage *in,
                           int step) {
  return fg_stream_add(in->stream, (FgStage){.produce = produce,
                                             .data = layer,
                                             .inputs = {fg_input(in, 0)},
                                             .step = step,
                                             .depth = layer->outputs,
                                             .scratch_base = (gsize)FG_TILE_BATCH * layer->inputs});
}

static FgStage *add_unet(const FgModel *model, FgStage *in) {
  FgStage *skips[FG_MAX_LEVELS], *last = add_convolution(&model->stem, in, NULL);
  int i = 0;
  for (; i + 1 < model->level_count; i++) {
    skips[i] = add_blocks(&model->levels[i].encoder, last);
    last = add_mixing(go_down, &model->levels[i].down, skips[i], 2 * last->step);
  }
  last = add_blocks(&model->levels[i].encoder, last);
  while (i-- > 0) {
    last = add_mixing(widen, &model->levels[i].up, last, last->step);
    last = fg_stream_add(in->stream, (FgStage){.produce = go_up,
                                               .inputs = {fg_input(skips[i], 0), fg_input(last, 0)},
                                               .step = skips[i]->step,
                                               .depth = skips[i]->depth});
    last = add_blocks(&model->levels[i].decoder, last);
  }
  return add_convolution(&model->head, last, NULL);
}

FgStage *fg_network_add(FgStream *stream, const FgModel *model, FgFeatures features) {
  const FgCombineKernels *kernels = fg_combine_kernels(model->isa);
  FgInput photo = fg_input(features.photo, 0), consistent = fg_input(features.consistent, 0);
  FgStage *packed =
      fg_stream_add(stream, (FgStage){.produce = kernels->pack,
                                      .inputs = {photo, consistent, fg_input(features.flash, 0)},
                                      .step = 2,
                                      .depth = model->stem.inputs});
  FgStage *head = add_unet(model, packed);
  FgInput steering = fg_input(fg_stream_add(stream, (FgStage){.produce = kernels->unpack,
                                                              .inputs = {fg_input(head, 0)},
                                                              .step = 2,
                                                              .planes = FG_NETWORK_OUTPUTS}),
                              0);
  FgStage *rest = fg_stream_add(stream, (FgStage){.produce = kernels->subtract,
                                                  .inputs = {photo, consistent, steering},
                                                  .step = 2,
                                                  .planes = FG_SMOOTH_PLANES + FG_CELL_PLANES});
  FgStage *smooth = rest;
  for (int pass = 0; pass < FG_SMOOTHING_PASSES; pass++) {
    FgInput before = fg_input(smooth, 2 * fg_pass_dilation(pass));
    smooth = fg_stream_add(stream, (FgStage){.produce = kernels->smooth,
                                             .inputs = {before, steering},
                                             .step = 2,
                                             .planes = FG_SMOOTH_PLANES});
  }
  FgStage *removed =
      fg_stream_add(stream, (FgStage){.produce = kernels->removed,
                                      .inputs = {fg_input(rest, 0), fg_input(smooth, 2)},
                                      .step = 2,
                                      .planes = FG_CELL_PLANES});
  return fg_stream_add(
      stream, (FgStage){.produce = kernels->combine,
                        .inputs = {photo, fg_input(rest, 0), steering, fg_input(removed, 2)},
                        .planes = FG_RESULT_PLANES});
}
