/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Denoises a region of local buffers, for the preview and for the final result.
 * It makes no call to GIMP, so any thread may run it. */

#ifndef FG_GIMP_DENOISE_JOB_H
#define FG_GIMP_DENOISE_JOB_H

#include <libgimp/gimp.h>

#include "flashgrain.h"

/* Owns its buffers and its plan. */
typedef struct {
  GeglBuffer *photo;
  GeglBuffer *flash; /* or NULL */
  FlashgrainDenoiseSetup setup;
  FlashgrainDenoiseSettings settings;
  FlashgrainDenoisePlan *plan;
} FgDenoiseJob;

void fg_denoise_job_clear(FgDenoiseJob *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FgDenoiseJob, fg_denoise_job_clear)

/* Takes the setup and the settings from the procedure's arguments. */
void fg_denoise_job_configure(FgDenoiseJob *job, GimpProcedureConfig *config);

/* Makes the plan, from the whole of both frames, unless the job has one. */
gboolean fg_denoise_job_analyse(FgDenoiseJob *job, const FlashgrainRun *run, GError **error);

/* A buffer in the photo's format, whose extent is the region. */
GeglBuffer *fg_denoise_job_render(const FgDenoiseJob *job, const GeglRectangle *region,
                                  const FlashgrainRun *run, GError **error);

#endif
