/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "task.h"

static gboolean show_progress(double fraction, gpointer data) {
  Task *task = data;
  if (task->label)
    report_progress(task->label, task->from + fraction * (task->to - task->from));
  return task_is_ok(task);
}

void task_init(Task *task, int threads, const char *label) {
  *task = (Task){.run = {threads, show_progress, task}, .label = label};
}

gboolean task_end(Task *task, const char *path) {
  g_autoptr(GError) error = g_steal_pointer(&task->error);
  report_progress_end();
  if (path && error && error->domain == FLASHGRAIN_ERROR)
    g_prefix_error(&error, "%s: ", path);
  if (error)
    report("%s", error->message);
  return !error;
}

const FlashgrainRun *task_step(Task *task, double from, double to) {
  task->from = from;
  task->to = to;
  return &task->run;
}

gboolean task_fail(Task *task, GError *error) {
  if (!g_atomic_pointer_compare_and_exchange(&task->error, NULL, error))
    g_error_free(error);
  return FALSE;
}

gboolean task_is_ok(Task *task) {
  return g_atomic_pointer_get(&task->error) == NULL;
}

GThread *task_spawn(const Task *task, GThreadFunc func, gpointer data) {
  return task->run.threads == 1 ? NULL : g_thread_try_new("codec", func, data, NULL);
}
