/* SPDX-License-Identifier: GPL-3.0-or-later */

/* From the command line to a list of jobs, and through that list. */

#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include "options.h"
#include "task.h"

typedef struct {
  char *input;
  char *flash; /* may be NULL */
  char *output;
} Job;

typedef struct {
  GArray *jobs;
  gboolean to_folder;
  int failures;
} Batch;

Batch batch_new(void);
void batch_clear(Batch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_clear)

/* Whether OUT stands for a folder. */
gboolean output_is_folder(const Options *options);

void batch_add(Batch *batch, const char *input, const char *flash);

/* The files of a run that are not in its jobs. Any may be NULL. */
typedef struct {
  const char *also_read[2];
  const char *also_written;
} OtherFiles;

/* Names the outputs and makes their folder. Fails if one would replace an input or another. */
gboolean batch_prepare(Batch *batch, const Options *options, const OtherFiles *others,
                       GError **error);

/* Failures go to the task. */
typedef void (*JobFunc)(Task *task, const Job *job, gconstpointer data);
/* Counts failures, and stops only at one that every job would meet. skip is for the jobs
 * that --resume leaves out, and may be NULL. */
void batch_run(Batch *batch, const Options *options, JobFunc run, JobFunc skip, gconstpointer data);

#endif
