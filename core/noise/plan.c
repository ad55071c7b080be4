/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Makes noise plans and renders from them. */

#include "noise/coupling.h"
#include "noise/kernels.h"
#include "noise/profile.h"
#include "noise/settings.h"
#include "noise/tiles.h"
#include "parallel.h"

#define TILE_HEIGHT 128

struct FlashgrainNoisePlan {
  FlashgrainNoiseSettings settings; /* less its strings */
  FgCouplingFlow *coupling;         /* in place of the rest, for a file of published layers */
  FgFlow *flow;
  FgLook look;
  /* For full-size and shrunk views. Each is filled when first needed, as many plans need one. */
  float *tables[2];
  gsize filled[2];
};

static void clear_plan(gpointer data) {
  FlashgrainNoisePlan *plan = data;
  g_clear_pointer(&plan->coupling, fg_coupling_flow_free);
  g_clear_pointer(&plan->flow, fg_flow_free);
  fg_free(plan->tables[0]);
}

FlashgrainNoisePlan *flashgrain_noise_plan_ref(FlashgrainNoisePlan *plan) {
  return g_atomic_rc_box_acquire(plan);
}

void flashgrain_noise_plan_unref(FlashgrainNoisePlan *plan) {
  if (plan)
    g_atomic_rc_box_release_full(plan, clear_plan);
}

static gboolean has_profile(const FlashgrainNoiseSettings *settings) {
  return settings->profile && *settings->profile;
}

static gboolean plan_flow(FlashgrainNoisePlan *plan, const FgWeights *weights, GError **error) {
  const FlashgrainNoiseSettings *settings = &plan->settings;
  if (!(plan->flow = fg_flow_load(weights, error)))
    return FALSE;
  if (has_profile(settings)) {
    if (!fg_profile_read(settings->profile, &plan->look, error))
      return FALSE;
  } else {
    int phone;
    double iso = settings->iso;
    if (!fg_camera_resolve(settings->camera, &phone, &iso, error))
      return FALSE;
    fg_flow_look(plan->flow, phone, iso, &plan->look);
  }
  plan->settings.chroma *= plan->look.chroma;
  fg_filter_stretch(&plan->look.filter, settings->grain_size);
  if (!(plan->tables[0] = fg_try_alloc0(2 * FG_TABLE_FLOATS * sizeof(float))))
    return fg_out_of_memory(error);
  plan->tables[1] = plan->tables[0] + FG_TABLE_FLOATS;
  return TRUE;
}

static gboolean plan_coupling(FlashgrainNoisePlan *plan, const FgWeights *weights, GError **error) {
  const FlashgrainNoiseSettings *s = &plan->settings;
  if (has_profile(s) || s->keep_tones || s->noise_only || s->grain_size != 1 || s->luma != 1 ||
      s->chroma != 1 || s->shadows != 1 || s->midtones != 1 || s->highlights != 1) {
    g_set_error_literal(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_SETTING,
                        _("These weights take only a camera, an ISO, a seed and an amount"));
    return FALSE;
  }
  int phone;
  double iso = s->iso;
  return fg_camera_resolve(s->camera, &phone, &iso, error) &&
         (plan->coupling = fg_coupling_flow_load(weights, phone, iso, error));
}

FlashgrainNoisePlan *flashgrain_noise_plan(const FlashgrainNoiseSettings *settings,
                                           GError **error) {
  if (!fg_noise_settings_check(settings, error))
    return NULL;
  g_autoptr(FgWeights) weights = fg_weights_open(settings->weights, FG_FLOW_BUILTIN, error);
  if (!weights || !fg_weights_check_format(weights, "noise", settings->model_version, error))
    return NULL;
  g_autoptr(FlashgrainNoisePlan) plan = g_atomic_rc_box_new0(FlashgrainNoisePlan);
  plan->settings = *settings;
  gboolean own_flow = g_strcmp0(fg_weights_metadata(weights, "layers"), FG_FLOW_LAYERS) == 0;
  if (!(own_flow ? plan_flow : plan_coupling)(plan, weights, error))
    return NULL;
  plan->settings.camera = plan->settings.profile = plan->settings.weights = NULL;
  return g_steal_pointer(&plan);
}

typedef struct {
  const FlashgrainNoisePlan *plan;
  gboolean shrunk;
} Table;

static gboolean fill_slice(int slice, G_GNUC_UNUSED FgWorker *worker, gpointer data) {
  const Table *table = data;
  const FlashgrainNoisePlan *plan = table->plan;
  fg_curve_kernels(fg_isa())->tabulate(plan->flow, &plan->look, &plan->settings, table->shrunk,
                                       slice, plan->tables[table->shrunk]);
  return TRUE;
}

static const float *table_for(const FlashgrainNoisePlan *plan, gboolean shrunk, int threads) {
  gsize *filled = (gsize *)&plan->filled[shrunk];
  if (g_once_init_enter(filled)) {
    fg_parallel(fg_ceil_div(FG_TABLE_NODES, FG_TABLE_SLICE), fill_slice, &(Table){plan, shrunk},
                &(FlashgrainRun){.threads = threads}, NULL);
    g_once_init_leave(filled, TRUE);
  }
  return plan->tables[shrunk];
}

typedef struct {
  FgSampler sampler;
  const FgSampleKernels *kernels;
  const FlashgrainSource *image;
  const FlashgrainSink *sink;
  FgTiling tiling;
} Job;

typedef struct {
  FgWhiteRows rows;
  float pixels[];
} Scratch;

static gboolean render_tile(int number, FgWorker *worker, gpointer data) {
  const Job *job = data;
  /* No larger than needed, since GEGL renders each of its small tiles with a call of its own. */
  FlashgrainRect largest = fg_tiling_tile(job->tiling, 0);
  gsize stride = (gsize)fg_ceil_div(largest.width, FG_MAX_LANES) * FG_MAX_LANES * 4;
  Scratch *scratch =
      fg_worker_scratch(worker, sizeof *scratch + sizeof(float) * stride * largest.height);
  if (!scratch)
    return FALSE;
  FlashgrainBuffer tile = {scratch->pixels, stride, fg_tiling_tile(job->tiling, number)};
  job->image->read(&tile, job->image->data);
  job->kernels->sample(&job->sampler, &tile, scratch->rows);
  job->sink->write(&tile, job->sink->data);
  return TRUE;
}

gboolean flashgrain_noise_render(const FlashgrainNoisePlan *plan, const FlashgrainSource *image,
                                 double scale, const FlashgrainSink *sink, const FlashgrainRun *run,
                                 GError **error) {
  if (!fg_check_render(image, scale, sink, error))
    return FALSE;
  if (plan->coupling)
    return fg_coupling_flow_render(plan->coupling, &plan->settings, image, scale, sink, run, error);
  /* Hosts work out a scale of 1 from rounded sizes. */
  gboolean shrunk = scale<0.999, enlarged = scale> 1.001;
  Job job = {
      .sampler = {.table = table_for(plan, shrunk, run ? run->threads : 0),
                  .filter = plan->look.filter,
                  .toe_slope = shrunk ? 1 : FG_FLOW_TOE_SLOPE,
                  .seed = plan->settings.seed,
                  .noise_only = plan->settings.noise_only},
      .kernels = fg_sample_kernels(fg_isa()),
      .image = image,
      .sink = sink,
      .tiling = {sink->region, FG_SAMPLE_WIDTH, TILE_HEIGHT},
  };
  if (enlarged)
    fg_filter_stretch(&job.sampler.filter,
                      MIN(scale, FG_LARGEST_GRAIN / plan->settings.grain_size));
  fg_filter_covariance(&job.sampler.filter, job.sampler.covariance);
  if (shrunk)
    fg_filter_shrink(&job.sampler.filter, scale);
  fg_noise_balance(&plan->settings, job.sampler.balance);
  return fg_parallel(fg_tiling_count(job.tiling), render_tile, &job, run, error);
}
