/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The work on one image. Its decoders, filter and encoder run side by side, so the first
 * of them to fail stops the others, and its error is the one that is reported. */

#ifndef CLI_TASK_H
#define CLI_TASK_H

#include "report.h"

typedef struct {
  FlashgrainRun run;
  const char *label; /* of the progress bar; NULL for none */
  double from, to;
  GError *error;
} Task;

void task_init(Task *task, int threads, const char *label);
/* Reports the task's error, if any, and returns FALSE then. The core's errors get the path,
 * unless it is NULL. */
gboolean task_end(Task *task, const char *path);

/* How to run a step of the core that fills this part of the progress bar. */
const FlashgrainRun *task_step(Task *task, double from, double to);

/* Takes the error. Any thread may call it. Returns FALSE. */
gboolean task_fail(Task *task, GError *error);
gboolean task_is_ok(Task *task);

/* NULL where no thread was wanted or to be had: the caller then runs func itself. */
GThread *task_spawn(const Task *task, GThreadFunc func, gpointer data);

#endif
