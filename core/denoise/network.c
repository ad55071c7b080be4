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

/* Adds count pixels times one half of a 1x1 layer's weights to out. */
static void mix(const FgStage *stage, gsize half, const float *in, int inputs, float *out,
                int outputs, int count) {
  const float *weights = ((const FgConvolution *)stage->data)->weights + half * inputs * outputs;
  fg_product_kernels(stage->isa)
      ->multiply(&(FgProduct){count, inputs, outputs, in, inputs, 1, weights, out, TRUE});
}

/* Two neighbours in a row of the finer level lie like one pixel of twice the depth. */
static void go_down(FgStage *stage, int y) {
  const FgConvolution *layer = stage->data;
  const FgStage *finer = stage->inputs[0].stage;
  for (int x = stage->rect.x; x < stage->right; x += FG_TILE_BATCH) {
    int count = MIN(FG_TILE_BATCH, stage->right - x);
    for (int i = 0; i < count; i++)
      memcpy(fg_stage_out(stage, x + i, y), layer->bias, sizeof(float) * layer->outputs);
    for (int row = 0; row < 2; row++)
      mix(stage, row, fg_stage_at(finer, 2 * x, 2 * y + row), 2 * finer->depth,
          fg_stage_out(stage, x, y), layer->outputs, count);
  }
}

static void go_up(FgStage *stage, int y) {
  const FgConvolution *layer = stage->data;
  gssize row = y & 1, pair = layer->outputs / 2;
  for (int x = stage->rect.x & ~1; x < stage->right; x += 2 * FG_TILE_BATCH) {
    int count = MIN(FG_TILE_BATCH, (stage->right - x + 1) / 2);
    const float *skip = fg_stage_at(stage->inputs[0].stage, x, y), *bias = layer->bias + row * pair;
    float *restrict out = fg_stage_out(stage, x, y);
    for (gssize i = 0; i < count * pair; i += pair)
      for (gssize channel = 0; channel < pair; channel++)
        out[i + channel] = skip[i + channel] + bias[channel];
    mix(stage, row, fg_stage_at(stage->inputs[1].stage, x / 2, y >> 1), layer->inputs, out,
        (int)pair, count);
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

static FgStage *add_unet(const FgModel *model, FgStage *in) {
  FgStage *skips[FG_MAX_LEVELS], *last = add_convolution(&model->stem, in, NULL);
  int i = 0;
  for (; i + 1 < model->level_count; i++) {
    skips[i] = add_blocks(&model->levels[i].encoder, last);
    last = fg_stream_add(in->stream, (FgStage){.produce = go_down,
                                               .data = &model->levels[i].down,
                                               .inputs = {fg_input(skips[i], 0)},
                                               .step = 2 * last->step,
                                               .depth = model->levels[i].down.outputs});
  }
  last = add_blocks(&model->levels[i].encoder, last);
  while (i-- > 0) {
    last = fg_stream_add(in->stream, (FgStage){.produce = go_up,
                                               .data = &model->levels[i].up,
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
