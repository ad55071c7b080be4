/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "preview.h"

#include "denoise-job.h"

struct FgPreview {
  FgComparison *view;
  GimpProcedureConfig *config;
  FgStatusFunc status;
  gpointer status_data;
  int threads;
  guint pending; /* the idle source that starts the next render */

  /* The worker owns these while it runs. */
  FgDenoiseJob job;
  GeglRectangle region;
  GeglBuffer *result;
  GError *error;

  GThread *worker;
  int cancelled; /* atomic */
  gboolean outdated;
};

static void schedule(FgPreview *preview);

static gboolean keep_going(G_GNUC_UNUSED double fraction, gpointer data) {
  return !g_atomic_int_get(&((FgPreview *)data)->cancelled);
}

static void join_worker(FgPreview *preview) {
  g_clear_pointer(&preview->worker, g_thread_join);
}

static void discard_outcome(FgPreview *preview) {
  g_clear_object(&preview->result);
  g_clear_error(&preview->error);
}

static gboolean show_outcome(gpointer data) {
  FgPreview *preview = data;
  join_worker(preview);
  fg_comparison_set_result(preview->view, preview->result);
  preview->status(preview->outdated,
                  preview->error ? preview->error->message
                                 : flashgrain_denoise_notice(preview->job.plan),
                  preview->status_data);
  discard_outcome(preview);
  if (preview->outdated)
    schedule(preview);
  return G_SOURCE_REMOVE;
}

static gpointer work(gpointer data) {
  FgPreview *preview = data;
  FlashgrainRun run = {preview->threads, keep_going, preview};
  if (fg_denoise_job_analyse(&preview->job, &run, &preview->error))
    preview->result = fg_denoise_job_render(&preview->job, &preview->region, &run, &preview->error);
  g_idle_add(show_outcome, preview);
  return NULL;
}

static gboolean start(gpointer data) {
  FgPreview *preview = data;
  FgDenoiseJob *job = &preview->job;
  preview->pending = 0;
  preview->outdated = FALSE;
  preview->region = fg_comparison_get_visible(preview->view);

  gboolean was_aligned = job->setup.align;
  fg_denoise_job_configure(job, preview->config);
  if (job->setup.align != was_aligned)
    g_clear_pointer(&job->plan, flashgrain_denoise_plan_unref);
  preview->status(TRUE, job->plan ? flashgrain_denoise_notice(job->plan) : NULL,
                  preview->status_data);
  preview->worker = g_thread_new("preview", work, preview);
  return G_SOURCE_REMOVE;
}

/* A running render is left to finish, so that the view follows a slider that keeps moving. */
static void schedule(FgPreview *preview) {
  preview->outdated = TRUE;
  if (!preview->worker && !preview->pending && preview->job.photo)
    preview->pending = g_idle_add(start, preview);
}

static void on_moved(FgPreview *preview) {
  GeglRectangle visible = fg_comparison_get_visible(preview->view);
  if (!gegl_rectangle_equal(&visible, &preview->region))
    schedule(preview);
}

static void stop(FgPreview *preview) {
  g_atomic_int_set(&preview->cancelled, TRUE);
  join_worker(preview);
  g_atomic_int_set(&preview->cancelled, FALSE);
  g_idle_remove_by_data(preview); /* start() or show_outcome(), never both */
  preview->pending = 0;
  discard_outcome(preview);
  fg_denoise_job_clear(&preview->job);
}

FgPreview *fg_preview_new(FgComparison *view, GimpProcedureConfig *config, FgStatusFunc status,
                          gpointer data) {
  FgPreview *preview = g_new(FgPreview, 1);
  *preview = (FgPreview){.view = view,
                         .config = config,
                         .status = status,
                         .status_data = data,
                         .threads = gimp_get_num_processors()};
  g_signal_connect_swapped(view, "moved", G_CALLBACK(on_moved), preview);
  g_signal_connect_swapped(config, "notify", G_CALLBACK(schedule), preview);
  return preview;
}

void fg_preview_free(FgPreview *preview) {
  g_signal_handlers_disconnect_by_data(preview->view, preview);
  g_signal_handlers_disconnect_by_data(preview->config, preview);
  stop(preview);
  g_free(preview);
}

void fg_preview_set_frames(FgPreview *preview, GeglBuffer *photo, GeglBuffer *flash) {
  stop(preview);
  g_set_object(&preview->job.photo, photo);
  g_set_object(&preview->job.flash, flash);
  schedule(preview);
}
