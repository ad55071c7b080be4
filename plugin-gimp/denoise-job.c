/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "denoise-job.h"

#include "pixels.h"

void fg_denoise_job_clear(FgDenoiseJob *job) {
  g_clear_object(&job->photo);
  g_clear_object(&job->flash);
  g_clear_pointer(&job->plan, flashgrain_denoise_plan_unref);
}

void fg_denoise_job_configure(FgDenoiseJob *job, GimpProcedureConfig *config) {
  job->setup = flashgrain_denoise_setup_defaults();
  job->settings = flashgrain_denoise_defaults();
  g_object_get(config, "align", &job->setup.align, "show-trust", &job->settings.show_trust, NULL);
  gsize count;
  const FlashgrainControl *controls = flashgrain_denoise_controls(&count);
  for (gsize i = 0; i < count; i++)
    g_object_get(config, controls[i].name, G_STRUCT_MEMBER_P(&job->settings, controls[i].offset),
                 NULL);
}

static const FlashgrainSource *flash_source(const FgDenoiseJob *job, FlashgrainSource *storage) {
  if (!job->flash)
    return NULL;
  *storage = fg_gegl_source(job->flash);
  return storage;
}

gboolean fg_denoise_job_analyse(FgDenoiseJob *job, const FlashgrainRun *run, GError **error) {
  FlashgrainSource photo = fg_gegl_source(job->photo), flash;
  if (!job->plan)
    job->plan =
        flashgrain_denoise_analyse(&job->setup, &photo, flash_source(job, &flash), run, error);
  return job->plan != NULL;
}

GeglBuffer *fg_denoise_job_render(const FgDenoiseJob *job, const GeglRectangle *region,
                                  const FlashgrainRun *run, GError **error) {
  g_autoptr(GeglBuffer) result = gegl_buffer_new(region, gegl_buffer_get_format(job->photo));
  FlashgrainSource photo = fg_gegl_source(job->photo), flash;
  FlashgrainSink sink = fg_gegl_sink(result);
  if (!flashgrain_denoise_render(job->plan, &job->settings, &photo, flash_source(job, &flash), 1.0,
                                 &sink, run, error))
    return NULL;
  return g_steal_pointer(&result);
}
