/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "commands.h"
#include "image/formats.h"
#include "image/input.h"
#include "options.h"
#include "paths.h"

#include <stdlib.h>

#define MEASURING_SHARE 0.8

static void measure(Task *task, FlashgrainMatcher *matcher, const char *photo_path,
                    const char *clean_path, const FlashgrainRun *run) {
  g_autoptr(Input) photo = input_open(task, photo_path);
  g_autoptr(Input) clean = photo && clean_path ? input_open(task, clean_path) : NULL;
  GError *error = NULL;
  if (task_is_ok(task) &&
      !flashgrain_matcher_add(matcher, &photo->source, clean ? &clean->source : NULL, run, &error))
    task_fail(task, error);
}

static gboolean match(const Options *options, char **photos, char **cleans) {
  g_autoptr(FlashgrainMatcher) matcher = flashgrain_matcher_new();
  Task task;
  task_init(&task, options->threads, options->quiet ? NULL : options->output);
  const double share = MEASURING_SHARE / g_strv_length(photos);
  for (int i = 0; photos[i]; i++) {
    measure(&task, matcher, photos[i], cleans ? cleans[i] : NULL,
            task_step(&task, i * share, (i + 1) * share));
    if (!task_is_ok(&task))
      return task_end(&task, photos[i]);
  }
  GError *error = NULL;
  g_autofree char *profile =
      flashgrain_matcher_profile(matcher, task_step(&task, MEASURING_SHARE, 1), &error);
  if (!profile || !write_text(options->output, profile, &error))
    task_fail(&task, error);
  return task_end(&task, photos[1] ? options->output : photos[0]);
}

static gboolean check_files(const char *output, char **photos, char **cleans, GError **error) {
  if (cleans && g_strv_length(cleans) != g_strv_length(photos))
    return fail(error, NULL, _("Give --clean once for each photo, in the same order"));
  g_autoptr(GHashTable) files = file_set_new();
  for (int i = 0; photos[i]; i++) {
    file_set_add_input(files, photos[i]);
    file_set_add_input(files, cleans ? cleans[i] : NULL);
  }
  if (!file_set_add_output(files, output, error))
    return FALSE;
  /* As in "match -o *.jpg", which would write over the first photo. */
  return !(format_of(output) || is_raw_name(output)) ||
         fail(error, output, _("A profile is text: give it a name such as camera.profile"));
}

int match_command(char ***argv) {
  g_auto(GStrv) clean_names = NULL;
  const GOptionEntry entries[] = {
      {"clean", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &clean_names,
       _("The same photo without noise, if there is one: once for each photo"), "FILE"},
      {0}};
  const Usage usage = {
      .arguments = "PHOTO... -o PROFILE",
      .summary = _("Measure the noise of photos from one camera at one ISO, and write a profile."),
      .examples =
          "  flashgrain match photo.jpg -o photo.profile\n"
          "  flashgrain noise element.png -o grainy.png --profile photo.profile --keep-tones",
      .entries = entries};
  g_auto(Options) options = {0};
  g_autoptr(GError) error = NULL;
  if (!options_parse(&options, &usage, argv, &error))
    return usage_error(error);
  g_auto(GStrv) photos = expand_folders(options.inputs, &error);
  g_auto(GStrv) cleans = photos && clean_names ? expand_folders(clean_names, &error) : NULL;
  if (!photos || error || !check_files(options.output, photos, cleans, &error))
    return usage_error(error);
  return match(&options, photos, cleans) ? EXIT_SUCCESS : EXIT_FAILURE;
}
