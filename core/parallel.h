/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Spreads numbered tasks over threads that live only as long as the call. */

#ifndef FG_PARALLEL_H
#define FG_PARALLEL_H

#include "arena.h"
#include "flashgrain.h"

typedef struct FgWorker FgWorker;

/* Returns FALSE if memory ran out, which ends the whole run with an error. */
typedef gboolean (*FgTaskFunc)(int task, FgWorker *worker, gpointer data);

/* Runs tasks 0..count-1, in about that order. run may be NULL. */
gboolean fg_parallel(int count, FgTaskFunc func, gpointer data, const FlashgrainRun *run,
                     GError **error);

/* For long tasks: reports that a further share of this one is done. FALSE means give up. */
gboolean fg_worker_advance(FgWorker *worker, double share);

/* At least size bytes, aligned for any vector and kept between this thread's tasks
 * while size does not grow. Zero at first. NULL if memory ran out. */
gpointer fg_worker_scratch(FgWorker *worker, gsize size);

/* This thread's arena, rewound. */
FgArena *fg_worker_arena(FgWorker *worker);

/* A run whose progress covers from..to of its parent's, for one step among several. */
typedef struct {
  FlashgrainRun run;
  const FlashgrainRun *parent;
  double from, to;
} FgRunPart;

const FlashgrainRun *fg_run_part(FgRunPart *part, const FlashgrainRun *parent, double from,
                                 double to);

#endif
