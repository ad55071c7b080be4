/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "match.h"

#include "frame.h"
#include "library.h"
#include "params.h"

typedef struct {
  dt_iop_module_t *module;
  GCancellable *module_gone;
  dt_imgid_t edited, reference;
  dt_job_t *job;
  char *profile;
  GError *error;
} Match;

static gboolean on_progress(double fraction, gpointer job) {
  dt_control_job_set_progress(job, fraction);
  return dt_control_job_get_state(job) != DT_JOB_STATE_CANCELLED;
}

static gboolean measure(FgPixels *pixels, const dt_image_t *image, gpointer data, GError **error) {
  Match *match = data;
  const FlashgrainRun run = {darktable.num_openmp_threads, on_progress, match->job};
  const FlashgrainSource source = fg_pixels_source(pixels);
  g_autoptr(FlashgrainMatcher) matcher = flashgrain_matcher_new();
  if (flashgrain_matcher_add(matcher, &source, NULL, &run, error))
    match->profile = flashgrain_matcher_profile(matcher, &run, error);
  return match->profile != NULL;
}

static int32_t run_job(dt_job_t *job) {
  Match *match = dt_control_job_get_params(job);
  return !fg_frame_read(match->reference, "cameranoise", measure, match, &match->error);
}

static void store(const Match *match) {
  dt_iop_module_t *self = match->module;
  FgNoiseParams *params = self->params;
  g_autofree char *path = fg_library_path(match->reference);
  g_autofree char *name = g_path_get_basename(path);
  g_strlcpy(params->matched_file, name, sizeof params->matched_file);
  g_strlcpy(params->profile, match->profile, sizeof params->profile);
  dt_dev_add_history_item(self->dev, self, TRUE);
  dt_iop_gui_update(self);
}

static void finish(gpointer data) {
  Match *match = data;
  if (match->error)
    dt_control_log("%s", match->error->message);
  else if (match->profile && !g_cancellable_is_cancelled(match->module_gone) &&
           match->module->dev->image_storage.id == match->edited)
    store(match);
  g_object_unref(match->module_gone);
  g_clear_error(&match->error);
  g_free(match->profile);
  g_free(match);
}

static void finish_on_main_thread(void *match) {
  g_idle_add_once(finish, match);
}

void fg_match_start(dt_iop_module_t *self, dt_imgid_t reference) {
  Match *match = g_new(Match, 1);
  *match = (Match){
      .module = self,
      .module_gone = g_cancellable_new(),
      .edited = self->dev->image_storage.id,
      .reference = reference,
      .job = dt_control_job_create(run_job, "match noise"),
  };
  g_signal_connect_object(self->widget, "destroy", G_CALLBACK(g_cancellable_cancel),
                          match->module_gone, G_CONNECT_SWAPPED);
  dt_control_job_set_params(match->job, match, finish_on_main_thread);
  dt_control_job_add_progress(match->job, _("measuring noise"), TRUE);
  fg_start_job(match->job);
}
