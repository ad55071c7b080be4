/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "noise/coupling.h"

#include "noise/kernels.h"
#include "noise/tiles.h"
#include "parallel.h"

#include <math.h>
#include <string.h>

enum { ISOS = 5, MAX_LAYERS = 40, MAX_WIDTH = 16, TILE = 96 };
static const double trained_isos[ISOS] = {100, 400, 800, 1600, 3200};

typedef struct {
  int inputs, outputs, side;
  float *weights, *biases;
} Convolution;

/* Every layer ends in a matrix and an offset. A coupling first changes green and blue. */
typedef struct {
  gboolean couples;
  Convolution network[3];
  float scale_limit;
  float matrix[3][3], offset[3];
} Layer;

struct FgCouplingFlow {
  int count, margin;
  Layer layers[MAX_LAYERS];
};

typedef struct {
  const FgWeights *weights;
  int layer, cell;
  GError **error;
} Loader;

static float *load_tensor(const Loader *loader, const char *part, int dimensions,
                          const gsize *shape) {
  g_autofree char *name = g_strdup_printf("%d.%s", loader->layer, part);
  return fg_weights_tensor(loader->weights, name, dimensions, shape, loader->error);
}

/* The values of this camera and ISO. */
static gboolean load_cell(const Loader *loader, const char *part, gsize count, float *values) {
  g_autofree float *all = load_tensor(loader, part, 2, (gsize[]){FG_PHONES * ISOS, count});
  if (all)
    memcpy(values, all + loader->cell * count, count * sizeof(float));
  return all != NULL;
}

static gboolean load_network(const Loader *loader, Convolution network[3]) {
  g_autofree char *name = g_strdup_printf("%d.bias0", loader->layer);
  gsize width;
  if (!fg_weights_shape(loader->weights, name, 1, &width, loader->error))
    return FALSE;
  if (width < 1 || width > MAX_WIDTH)
    return fg_weights_reject(loader->weights, name, loader->error);
  const gsize shapes[3][4] = {{width, 4, 3, 3}, {width, width, 1, 1}, {4, width, 3, 3}};
  static const char *const names[3][2] = {
      {"weight0", "bias0"}, {"weight1", "bias1"}, {"weight2", "bias2"}};
  for (int i = 0; i < 3; i++) {
    network[i] = (Convolution){shapes[i][1], shapes[i][0], shapes[i][2], NULL, NULL};
    if (!(network[i].weights = load_tensor(loader, names[i][0], 4, shapes[i])) ||
        !(network[i].biases = load_tensor(loader, names[i][1], 1, shapes[i])))
      return FALSE;
  }
  return TRUE;
}

static gboolean load_layer(const Loader *loader, const char *kind, Layer *layer) {
  float scales[3] = {1, 1, 1};
  if (g_str_equal(kind, "mixing")) {
    g_autofree float *matrix = load_tensor(loader, "matrix", 2, (gsize[]){3, 3});
    if (matrix)
      memcpy(layer->matrix, matrix, sizeof layer->matrix);
    return matrix != NULL;
  }
  gboolean loaded;
  if (g_str_equal(kind, "cell_affine")) {
    loaded = load_cell(loader, "scale", 3, scales) && load_cell(loader, "offset", 3, layer->offset);
  } else if (g_str_equal(kind, "affine_coupling")) {
    layer->couples = TRUE;
    loaded = load_cell(loader, "scale_limit", 1, &layer->scale_limit) &&
             load_network(loader, layer->network);
  } else {
    loaded = fg_weights_reject(loader->weights, "layers", loader->error);
  }
  for (int c = 0; c < 3; c++)
    layer->matrix[c][c] = scales[c];
  return loaded;
}

FgCouplingFlow *fg_coupling_flow_load(const FgWeights *weights, int phone, double iso,
                                      GError **error) {
  const char *list = fg_weights_metadata(weights, "layers");
  g_auto(GStrv) kinds = g_strsplit(list ? list : "", ",", MAX_LAYERS);
  if (!kinds[0]) {
    fg_weights_reject(weights, "layers", error);
    return NULL;
  }
  int nearest = 0;
  while (nearest + 1 < ISOS && iso * iso > trained_isos[nearest] * trained_isos[nearest + 1])
    nearest++;
  FgCouplingFlow *flow = g_new0(FgCouplingFlow, 1);
  for (int i = 0; kinds[i]; i++) {
    Layer *layer = &flow->layers[flow->count++];
    if (!load_layer(&(Loader){weights, i, phone * ISOS + nearest, error}, kinds[i], layer)) {
      fg_coupling_flow_free(flow);
      return NULL;
    }
    flow->margin += layer->couples ? 2 : 0;
  }
  return flow;
}

void fg_coupling_flow_free(FgCouplingFlow *flow) {
  for (int i = 0; i < flow->count; i++)
    for (int j = 0; j < 3; j++) {
      g_free(flow->layers[i].network[j].weights);
      g_free(flow->layers[i].network[j].biases);
    }
  g_free(flow);
}

typedef struct {
  const FgCouplingFlow *flow;
  const FlashgrainNoiseSettings *settings;
  FlashgrainBuffer clean;
  const FlashgrainSink *sink;
  FgTiling tiling;
  float gain;
} Job;

/* Planes are walked as one line each. What wraps around a row's end stays within the margin. */
typedef struct {
  int stride, size;
  float *noise[3], *hidden[2];
  float *inputs; /* the red noise, then the clean channels */
} Planes;

static void convolve(const Convolution *layer, const Planes *planes, const float *restrict in,
                     gboolean rectify, float *restrict out) {
  int half = layer->side / 2, edge = half * (planes->stride + 1);
  const float *weight = layer->weights;
  for (int output = 0; output < layer->outputs; output++, out += planes->size) {
    for (int i = 0; i < planes->size; i++)
      out[i] = layer->biases[output];
    for (int input = 0; input < layer->inputs; input++)
      for (int dy = -half; dy <= half; dy++)
        for (int dx = -half; dx <= half; dx++, weight++)
          for (int i = edge; i < planes->size - edge; i++)
            out[i] += *weight * in[input * planes->size + i + dy * planes->stride + dx];
    for (int i = 0; rectify && i < planes->size; i++)
      out[i] = MAX(out[i], 0);
  }
}

static void run_layer(const Layer *layer, const Planes *planes) {
  if (layer->couples) {
    convolve(&layer->network[0], planes, planes->inputs, TRUE, planes->hidden[0]);
    convolve(&layer->network[1], planes, planes->hidden[0], TRUE, planes->hidden[1]);
    convolve(&layer->network[2], planes, planes->hidden[1], FALSE, planes->hidden[0]);
    for (int c = 1; c < 3; c++) {
      const float *shift = planes->hidden[0] + (c - 1) * planes->size;
      const float *log_scale = shift + 2 * planes->size;
      for (int i = 0; i < planes->size; i++)
        planes->noise[c][i] =
            (planes->noise[c][i] - shift[i]) * expf(-layer->scale_limit * tanhf(log_scale[i]));
    }
  }
  for (int i = 0; i < planes->size; i++) {
    const float in[3] = {planes->noise[0][i], planes->noise[1][i], planes->noise[2][i]};
    for (int c = 0; c < 3; c++)
      planes->noise[c][i] = layer->offset[c] + layer->matrix[c][0] * in[0] +
                            layer->matrix[c][1] * in[1] + layer->matrix[c][2] * in[2];
  }
}

static void fill_inputs(const Job *job, FlashgrainRect rect, const Planes *planes) {
  const FlashgrainRect *known = &job->clean.rect;
  for (int y = 0; y < rect.height; y++)
    for (int c = 0; c < 3; c++) {
      fg_sample_kernels(fg_isa())->white(job->settings->seed, rect.x, rect.y + y, c, rect.width,
                                         planes->noise[c] + y * planes->stride);
      for (int x = 0; x < rect.width; x++) {
        const float *pixel =
            fg_buffer_pixel(&job->clean, CLAMP(rect.x + x, known->x, known->x + known->width - 1),
                            CLAMP(rect.y + y, known->y, known->y + known->height - 1));
        planes->inputs[(1 + c) * planes->size + y * planes->stride + x] =
            pixel[3] > 0 && pixel[c] > 0 ? MIN(pixel[c], 1) : 0;
      }
    }
}

static gboolean render_tile(int number, FgWorker *worker, gpointer data) {
  const Job *job = data;
  int margin = job->flow->margin, side = TILE + 2 * margin;
  int stride = fg_ceil_div(side, FG_MAX_LANES) * FG_MAX_LANES, size = stride * side;
  float *memory = fg_worker_scratch(worker, sizeof(float) * size * (10 + 2 * MAX_WIDTH));
  if (!memory)
    return FALSE;
  float *hidden = memory + 10 * size;
  Planes planes = {stride,
                   size,
                   {memory + 2 * size, memory, memory + size},
                   {hidden, hidden + MAX_WIDTH * size},
                   memory + 2 * size};
  FlashgrainBuffer tile = {memory + 6 * size, 4 * TILE, fg_tiling_tile(job->tiling, number)};
  fill_inputs(job, fg_rect_grow(tile.rect, margin), &planes);
  for (int i = 0; i < job->flow->count; i++)
    run_layer(&job->flow->layers[i], &planes);
  for (int y = 0; y < tile.rect.height; y++)
    for (int x = 0; x < tile.rect.width; x++) {
      float *pixel = tile.pixels + y * tile.stride + 4 * x;
      memcpy(pixel, fg_buffer_pixel(&job->clean, tile.rect.x + x, tile.rect.y + y),
             4 * sizeof(float));
      for (int c = 0; c < 3; c++)
        pixel[c] += job->gain * planes.noise[c][(y + margin) * stride + x + margin];
    }
  job->sink->write(&tile, job->sink->data);
  return TRUE;
}

gboolean fg_coupling_flow_render(const FgCouplingFlow *flow,
                                 const FlashgrainNoiseSettings *settings,
                                 const FlashgrainSource *image, double scale,
                                 const FlashgrainSink *sink, const FlashgrainRun *run,
                                 GError **error) {
  FlashgrainRect rect = fg_rect_intersect(fg_rect_grow(sink->region, flow->margin), image->bounds);
  gsize stride = (gsize)rect.width * 4;
  g_autofree float *pixels = g_try_new(float, stride *rect.height);
  if (!pixels)
    return fg_out_of_memory(error);
  /* The flow gives 8-bit codes. */
  Job job = {flow,
             settings,
             {pixels, stride, rect},
             sink,
             {sink->region, TILE, TILE},
             settings->amount * MIN(scale, 1) / 255};
  image->read(&job.clean, image->data);
  return fg_parallel(fg_tiling_count(job.tiling), render_tile, &job, run, error);
}
