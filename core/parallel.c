/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "parallel.h"

#include "common.h"

#define MAX_THREADS 256
#define REPORT_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

typedef struct {
  int count;
  FgTaskFunc func;
  gpointer data;
  FlashgrainRun run;
  gint64 next_report;

  GMutex mutex; /* guards the rest */
  int next_task;
  double done;
  gboolean cancelled, out_of_memory;
} Job;

struct FgWorker {
  Job *job;
  gboolean reports;
  double task_done;
  gpointer scratch;
  gsize scratch_size;
  FgArena *arena;
};

gboolean fg_worker_advance(FgWorker *worker, double share) {
  Job *job = worker->job;
  worker->task_done += share;
  g_mutex_lock(&job->mutex);
  job->done += share;
  double fraction = MIN(job->done / job->count, 1);
  gboolean proceed = !job->cancelled && !job->out_of_memory;
  g_mutex_unlock(&job->mutex);

  if (!proceed || !worker->reports || g_get_monotonic_time() < job->next_report)
    return proceed;
  proceed = job->run.progress(fraction, job->run.progress_data);
  job->next_report = g_get_monotonic_time() + REPORT_INTERVAL;
  g_mutex_lock(&job->mutex);
  job->cancelled = !proceed;
  g_mutex_unlock(&job->mutex);
  return proceed;
}

gpointer fg_worker_scratch(FgWorker *worker, gsize size) {
  if (size > worker->scratch_size) {
    fg_free(worker->scratch);
    worker->scratch = fg_try_alloc0(size);
    worker->scratch_size = worker->scratch ? size : 0;
  }
  return worker->scratch;
}

FgArena *fg_worker_arena(FgWorker *worker) {
  if (!worker->arena)
    worker->arena = fg_arena_new();
  fg_arena_rewind(worker->arena);
  return worker->arena;
}

static int take_task(Job *job) {
  g_mutex_lock(&job->mutex);
  int task = job->next_task++;
  g_mutex_unlock(&job->mutex);
  return task;
}

static gpointer work(gpointer data) {
  FgWorker *worker = data;
  Job *job = worker->job;
  gboolean proceed = fg_worker_advance(worker, 0);
  for (int task; proceed && (task = take_task(job)) < job->count;) {
    worker->task_done = 0;
    if (!job->func(task, worker, job->data)) {
      g_mutex_lock(&job->mutex);
      job->out_of_memory = TRUE;
      g_mutex_unlock(&job->mutex);
    }
    proceed = fg_worker_advance(worker, MAX(1 - worker->task_done, 0));
  }
  fg_free(worker->scratch);
  g_clear_pointer(&worker->arena, fg_arena_unref);
  return NULL;
}

gboolean fg_parallel(int count, FgTaskFunc func, gpointer data, const FlashgrainRun *run,
                     GError **error) {
  if (count <= 0)
    return TRUE;
  Job job = {.count = count, .func = func, .data = data, .run = run ? *run : (FlashgrainRun){0}};
  int wanted = job.run.threads > 0 ? job.run.threads : (int)g_get_num_processors();
  wanted = MIN(wanted, MIN(count, MAX_THREADS));
  g_mutex_init(&job.mutex);

  FgWorker workers[MAX_THREADS];
  GThread *threads[MAX_THREADS];
  int started = 1;
  /* A thread that cannot start only makes the work slower. */
  for (; started < wanted; started++) {
    workers[started] = (FgWorker){.job = &job};
    threads[started] = g_thread_try_new("flashgrain", work, &workers[started], NULL);
    if (!threads[started])
      break;
  }
  workers[0] = (FgWorker){.job = &job, .reports = job.run.progress != NULL};
  work(&workers[0]);
  for (int i = 1; i < started; i++)
    g_thread_join(threads[i]);
  g_mutex_clear(&job.mutex);

  if (job.out_of_memory)
    return fg_out_of_memory(error);
  if (job.cancelled || (job.run.progress && !job.run.progress(1, job.run.progress_data))) {
    g_set_error_literal(error, FLASHGRAIN_ERROR, FLASHGRAIN_ERROR_CANCELLED, _("Cancelled"));
    return FALSE;
  }
  return TRUE;
}

static gboolean report_part(double fraction, gpointer data) {
  const FgRunPart *part = data;
  return part->parent->progress(part->from + fraction * (part->to - part->from),
                                part->parent->progress_data);
}

const FlashgrainRun *fg_run_part(FgRunPart *part, const FlashgrainRun *parent, double from,
                                 double to) {
  if (!parent || !parent->progress)
    return parent;
  *part = (FgRunPart){{parent->threads, report_part, part}, parent, from, to};
  return &part->run;
}
