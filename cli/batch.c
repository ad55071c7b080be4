/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "batch.h"

#include "files.h"
#include "image/formats.h"
#include "paths.h"

#include <string.h>

static void clear_job(gpointer data) {
  Job *job = data;
  g_free(job->input);
  g_free(job->flash);
  g_free(job->output);
}

Batch batch_new(void) {
  GArray *jobs = g_array_new(FALSE, FALSE, sizeof(Job));
  g_array_set_clear_func(jobs, clear_job);
  return (Batch){.jobs = jobs};
}

void batch_clear(Batch *batch) {
  g_array_unref(batch->jobs);
}

void batch_add(Batch *batch, const char *input, const char *flash) {
  const Job job = {.input = g_strdup(input), .flash = g_strdup(flash)};
  g_array_append_val(batch->jobs, job);
}

gboolean output_is_folder(const Options *options) {
  const char *output = options->output;
  return !options->inputs || options->inputs[1] || G_IS_DIR_SEPARATOR(output[strlen(output) - 1]) ||
         g_file_test(options->inputs[0], G_FILE_TEST_IS_DIR) ||
         g_file_test(output, G_FILE_TEST_IS_DIR);
}

/* An input of a format that cannot be written becomes a PNG. */
static char *name_in_folder(const Options *options, const char *input) {
  g_autofree char *name = g_path_get_basename(input);
  if (!options->format && format_of(name))
    return g_build_filename(options->output, name, NULL);
  char *dot = strrchr(name, '.');
  if (dot)
    *dot = '\0';
  const char *extension = options->format ? options->format : "png";
  g_autofree char *renamed = g_strconcat(name, *extension == '.' ? "" : ".", extension, NULL);
  return g_build_filename(options->output, renamed, NULL);
}

gboolean batch_prepare(Batch *batch, const Options *options, const OtherFiles *others,
                       GError **error) {
  if (options->format && !batch->to_folder)
    return fail(error, NULL, _("--format is for an output folder: a file's name sets its format"));
  g_autoptr(GHashTable) files = file_set_new();
  Job *jobs = (Job *)batch->jobs->data;
  for (gsize i = 0; i < G_N_ELEMENTS(others->also_read); i++)
    file_set_add_input(files, others->also_read[i]);
  for (guint i = 0; i < batch->jobs->len; i++) {
    file_set_add_input(files, jobs[i].input);
    file_set_add_input(files, jobs[i].flash);
  }
  for (guint i = 0; i < batch->jobs->len; i++) {
    jobs[i].output =
        batch->to_folder ? name_in_folder(options, jobs[i].input) : g_strdup(options->output);
    if (!format_of(jobs[i].output))
      return fail(error, jobs[i].output,
                  _("An output must end in .jpg, .png, .tif, .webp, .heic or .avif"));
    if (!file_set_add_output(files, jobs[i].output, error))
      return FALSE;
  }
  if (!file_set_add_output(files, others->also_written, error))
    return FALSE;
  return !batch->to_folder || g_mkdir_with_parents(options->output, 0777) == 0 ||
         fail_to_write(error, options->output);
}

static gboolean concerns_every_job(const GError *error) {
  return error->domain == FLASHGRAIN_ERROR &&
         (error->code == FLASHGRAIN_ERROR_SETTING || error->code == FLASHGRAIN_ERROR_WEIGHTS ||
          error->code == FLASHGRAIN_ERROR_PROFILE);
}

static char *label_of(const Batch *batch, guint index) {
  g_autofree char *name = g_path_get_basename(g_array_index(batch->jobs, Job, index).input);
  return batch->to_folder ? g_strdup_printf("%u/%u %s", index + 1, batch->jobs->len, name)
                          : g_steal_pointer(&name);
}

void batch_run(Batch *batch, const Options *options, JobFunc run, JobFunc skip,
               gconstpointer data) {
  for (guint i = 0; i < batch->jobs->len; i++) {
    const Job *job = &g_array_index(batch->jobs, Job, i);
    g_autofree char *label = options->quiet ? NULL : label_of(batch, i);
    Task task;
    task_init(&task, options->threads, label);
    if (!options->resume || !g_file_test(job->output, G_FILE_TEST_IS_REGULAR))
      run(&task, job, data);
    else if (skip)
      skip(&task, job, data);
    const gboolean is_hopeless = task.error && concerns_every_job(task.error);
    batch->failures += !task_end(&task, is_hopeless ? NULL : job->input);
    if (is_hopeless)
      return;
  }
  if (batch->failures && batch->jobs->len > 1)
    report(ngettext("%d file failed", "%d files failed", batch->failures), batch->failures);
}
