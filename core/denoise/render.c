/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Cuts a region into tiles, and runs a stream for each. */

#include "denoise/network.h"
#include "denoise/plan.h"
#include "kernels/finish.h"
#include "parallel.h"

#include <string.h>

/* Every tile pays for its margins, so tiles grow once a side has enough to keep threads busy. */
#define TILE_WIDTH 1216
#define TILE_HEIGHT 2048
#define ENOUGH_TILES 4
/* Only width costs memory: about 110 MB at this one. */
#define WIDEST_TILE 1536
#define LEAST_SPLIT_SIDE 192
#define WRITE_BAND 32

typedef struct {
  const FlashgrainDenoisePlan *plan;
  const FlashgrainDenoiseSettings *settings;
  const FlashgrainSource *photo, *flash;
  double scale;
  const FlashgrainSink *sink;
  int columns, rows;
} Render;

static FgStage *add_trust_view(FgStream *stream, const FgModel *model, FgFeatures features) {
  const FgFinishKernels *kernels = fg_finish_kernels(features.pixels->isa);
  FgStage *energies = NULL;
  if (features.flash) {
    FgStage *result = fg_network_add(stream, model, features);
    energies = fg_stream_add(
        stream, (FgStage){.produce = kernels->energies,
                          .inputs = {fg_input(result, 0), fg_input(features.detail, 0)},
                          .planes = 2});
    energies = fg_blur_add(energies, 1);
  }
  return fg_stream_add(stream,
                       (FgStage){.produce = kernels->show_trust,
                                 .inputs = {fg_input(features.pixels, 0), fg_input(energies, 0)},
                                 .depth = 4});
}

static FgStage *add_stages(FgStream *stream, const FlashgrainDenoisePlan *plan,
                           const FlashgrainDenoiseSettings *settings, const FlashgrainSource *photo,
                           const FlashgrainSource *flash) {
  FgFeatures features = fg_features_add(stream, photo, flash);
  if (settings->show_trust)
    return add_trust_view(stream, plan->guided, features);
  FgStage *result = fg_network_add(stream, flash ? plan->guided : plan->alone, features),
          *alone = NULL;
  if (flash && settings->flash_detail != 1)
    alone = fg_network_add(stream, plan->alone, (FgFeatures){.photo = features.photo});
  return fg_stream_add(
      stream, (FgStage){.produce = fg_finish_kernels(result->isa)->blend,
                        .data = settings,
                        .inputs = {fg_input(features.pixels, 0), fg_input(features.photo, 0),
                                   fg_input(result, 0), fg_input(alone, 0)},
                        .depth = 4});
}

static FgStream *stream_new(const FlashgrainDenoisePlan *plan, FlashgrainRect bounds) {
  int grain = MAX(fg_network_grain(plan->alone), plan->guided ? fg_network_grain(plan->guided) : 1);
  return fg_stream_new(plan->alone->isa, bounds, grain);
}

static int margin_with(const FlashgrainDenoisePlan *plan, FlashgrainDenoiseSettings settings) {
  FlashgrainSource unread = {{0, 0, 1, 1}, NULL, NULL};
  g_autoptr(FgStream) stream = stream_new(plan, unread.bounds);
  add_stages(stream, plan, &settings, &unread, plan->guided ? &unread : NULL);
  return fg_stream_margin(stream);
}

int flashgrain_denoise_margin(const FlashgrainDenoisePlan *plan) {
  int of_both_networks = margin_with(plan, (FlashgrainDenoiseSettings){.flash_detail = 2});
  int of_the_trust_view = margin_with(plan, (FlashgrainDenoiseSettings){.show_trust = TRUE});
  return MAX(of_both_networks, of_the_trust_view);
}

/* The layout follows from the region alone, so that threads cannot change a result. */
static void lay_out_tiles(Render *render) {
  FlashgrainRect region = render->sink->region;
  render->columns = MAX(MIN(fg_ceil_div(region.width, TILE_WIDTH), ENOUGH_TILES),
                        fg_ceil_div(region.width, WIDEST_TILE));
  render->rows = MIN(fg_ceil_div(region.height, TILE_HEIGHT), ENOUGH_TILES);
  int width = region.width / render->columns, height = region.height / render->rows;
  if (render->columns * render->rows % 2 && MAX(width, height) >= LEAST_SPLIT_SIDE)
    ++*(width >= height ? &render->columns : &render->rows);
}

static int share(int length, int part, int parts) {
  return (int)((gint64)length * part / parts);
}

static FlashgrainRect tile_rect(const Render *render, int task) {
  FlashgrainRect region = render->sink->region;
  int column = task % render->columns, row = task / render->columns;
  int x = share(region.width, column, render->columns), y = share(region.height, row, render->rows);
  return (FlashgrainRect){region.x + x, region.y + y,
                          share(region.width, column + 1, render->columns) - x,
                          share(region.height, row + 1, render->rows) - y};
}

static gboolean render_tile(int task, FgWorker *worker, gpointer data) {
  const Render *render = data;
  FlashgrainRect tile = tile_rect(render, task);
  FgWarped warped = {render->flash, &render->plan->warp, render->scale, FALSE};
  FlashgrainSource flash = {0};
  if (render->flash)
    flash = fg_warped_source(&warped, render->photo->bounds);
  g_autoptr(FgStream) stream = stream_new(render->plan, render->photo->bounds);
  const FgStage *result = add_stages(stream, render->plan, render->settings, render->photo,
                                     render->flash ? &flash : NULL);
  FlashgrainBuffer band = {.stride = 4 * (gsize)tile.width, .rect = tile};
  band.pixels = fg_worker_scratch(worker, sizeof(float) * band.stride * WRITE_BAND);
  if (!band.pixels || !fg_stream_start(stream, tile, fg_worker_arena(worker)))
    return FALSE;
  for (; band.rect.y < tile.y + tile.height; band.rect.y += WRITE_BAND) {
    band.rect.height = MIN(WRITE_BAND, tile.y + tile.height - band.rect.y);
    for (int y = band.rect.y; y < band.rect.y + band.rect.height; y++) {
      if (!fg_stream_pull(stream, y, 1) || warped.out_of_memory)
        return FALSE;
      memcpy(fg_buffer_pixel(&band, tile.x, y), fg_stage_at(result, tile.x, y),
             sizeof(float) * band.stride);
    }
    render->sink->write(&band, render->sink->data);
    if (!fg_worker_advance(worker, (double)band.rect.height / tile.height))
      break;
  }
  return TRUE;
}

gboolean flashgrain_denoise_render(const FlashgrainDenoisePlan *plan,
                                   const FlashgrainDenoiseSettings *settings,
                                   const FlashgrainSource *photo, const FlashgrainSource *flash,
                                   double scale, const FlashgrainSink *sink,
                                   const FlashgrainRun *run, GError **error) {
  gsize count;
  const FlashgrainControl *controls = flashgrain_denoise_controls(&count);
  if (!fg_controls_check(controls, count, settings, error) ||
      !fg_check_render(photo, scale, sink, error) || (flash && !fg_check_source(flash, error)))
    return FALSE;
  gboolean guided = plan->guided && settings->flash_detail > 0;
  Render render = {plan, settings, photo, guided ? flash : NULL, scale, sink, 0, 0};
  lay_out_tiles(&render);
  return fg_parallel(render.columns * render.rows, render_tile, &render, run, error);
}
