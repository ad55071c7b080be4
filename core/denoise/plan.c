/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* The denoiser's settings, and the analysis that makes a plan. */

#include "denoise/plan.h"

#include "common.h"
#include "denoise/align.h"
#include "parallel.h"

#define SETTING(name) G_STRUCT_OFFSET(FlashgrainDenoiseSettings, name)

static const FlashgrainControl controls[] = {
    {"strength", N_("Strength"), N_("How much of the noise to remove"), 0, 1, 1, SETTING(strength)},
    {"luma", N_("Luma"), N_("How much of the brightness noise to remove. Less keeps some grain"), 0,
     1, 1, SETTING(luma)},
    {"chroma", N_("Chroma"), N_("How much of the colour noise to remove"), 0, 1, 1,
     SETTING(chroma)},
    {"flash-detail", N_("Flash detail"),
     N_("How much detail to take from the flash frame: 0 ignores it, and above 1 exaggerates"), 0,
     2, 1, SETTING(flash_detail)},
};

const FlashgrainControl *flashgrain_denoise_controls(gsize *count) {
  *count = G_N_ELEMENTS(controls);
  return controls;
}

FlashgrainDenoiseSettings flashgrain_denoise_defaults(void) {
  FlashgrainDenoiseSettings settings = {0};
  fg_controls_reset(controls, G_N_ELEMENTS(controls), &settings);
  return settings;
}

FlashgrainDenoiseSetup flashgrain_denoise_setup_defaults(void) {
  return (FlashgrainDenoiseSetup){.model_version = FLASHGRAIN_DENOISE_MODEL_VERSION, .align = TRUE};
}

typedef struct {
  const FgWeights *weights;
  FgModel **models[2];
  GError *errors[2];
} Loading;

static gboolean load_model(int guided, G_GNUC_UNUSED FgWorker *worker, gpointer data) {
  Loading *loading = data;
  *loading->models[guided] =
      fg_model_new(loading->weights, guided, fg_isa(), &loading->errors[guided]);
  return TRUE;
}

static gboolean load_models(FlashgrainDenoisePlan *plan, const char *path, gboolean has_flash,
                            int threads, GError **error) {
  g_autoptr(FgWeights) weights = fg_weights_open(path, "denoise", error);
  if (!weights)
    return FALSE;
  Loading loading = {weights, {&plan->alone, &plan->guided}, {0}};
  fg_parallel(has_flash ? 2 : 1, load_model, &loading, &(FlashgrainRun){.threads = threads}, NULL);
  g_autoptr(GError) of_alone = loading.errors[0], of_guided = loading.errors[1];
  if (of_alone || of_guided)
    g_propagate_error(error, g_error_copy(of_alone ? of_alone : of_guided));
  return !of_alone && !of_guided;
}

FlashgrainDenoisePlan *flashgrain_denoise_analyse(const FlashgrainDenoiseSetup *setup,
                                                  const FlashgrainSource *photo,
                                                  const FlashgrainSource *flash,
                                                  const FlashgrainRun *run, GError **error) {
  if (setup->model_version != FLASHGRAIN_DENOISE_MODEL_VERSION) {
    g_set_error(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_SETTING,
                _("This edit uses denoising model %d, which needs a newer Flashgrain"),
                setup->model_version);
    return NULL;
  }
  if (!fg_check_source(photo, error) || (flash && !fg_check_source(flash, error)))
    return NULL;
  g_autoptr(FlashgrainDenoisePlan) plan = g_atomic_rc_box_new0(FlashgrainDenoisePlan);
  gboolean matches = TRUE;
  if (!load_models(plan, setup->weights, flash != NULL, run ? run->threads : 0, error) ||
      (flash && setup->align && !fg_align(photo, flash, run, &plan->warp, &matches, error)))
    return NULL;
  if (!matches) {
    g_clear_pointer(&plan->guided, fg_model_free);
    plan->notice = N_("The flash frame does not match this photo, so it was not used");
  }
  return g_steal_pointer(&plan);
}

FlashgrainDenoisePlan *flashgrain_denoise_plan_ref(FlashgrainDenoisePlan *plan) {
  return g_atomic_rc_box_acquire(plan);
}

static void clear_plan(gpointer data) {
  FlashgrainDenoisePlan *plan = data;
  g_clear_pointer(&plan->alone, fg_model_free);
  g_clear_pointer(&plan->guided, fg_model_free);
  g_free(plan->warp.nodes);
}

void flashgrain_denoise_plan_unref(FlashgrainDenoisePlan *plan) {
  g_atomic_rc_box_release_full(plan, clear_plan);
}

const char *flashgrain_denoise_notice(const FlashgrainDenoisePlan *plan) {
  return plan->notice ? _(plan->notice) : NULL;
}
