/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "commands.h"
#include "image/output.h"
#include "pairs.h"
#include "paths.h"

#include <stdlib.h>

enum { LEAST_JPEG_QUALITY = 95 };
#define ANALYSIS_SHARE 0.15

typedef struct {
  FlashgrainDenoiseSetup setup;
  FlashgrainDenoiseSettings settings;
  int jpeg_quality;
} Denoise;

static void denoise_one(Task *task, const Job *job, gconstpointer data) {
  const Denoise *denoise = data;
  const OutputSettings how = {denoise->jpeg_quality, LEAST_JPEG_QUALITY,
                              .is_overlay = denoise->settings.show_trust};
  g_autoptr(Input) photo = input_open(task, job->input);
  g_autoptr(Input) flash = photo && job->flash ? input_open(task, job->flash) : NULL;
  g_autoptr(Output) output = task_is_ok(task) ? output_open(photo, job->output, &how) : NULL;
  if (!output)
    return;
  const FlashgrainSource *guide = flash ? &flash->source : NULL;
  GError *error = NULL;
  g_autoptr(FlashgrainDenoisePlan) plan = flashgrain_denoise_analyse(
      &denoise->setup, &photo->source, guide, task_step(task, 0, ANALYSIS_SHARE), &error);
  if (!plan ||
      !flashgrain_denoise_render(plan, &denoise->settings, &photo->source, guide, 1, &output->sink,
                                 task_step(task, ANALYSIS_SHARE, 1), &error))
    task_fail(task, error);
  g_clear_pointer(&flash, input_free);
  output_finish(output);
  if (task_is_ok(task) && flashgrain_denoise_notice(plan))
    report("%s: %s", job->input, flashgrain_denoise_notice(plan));
}

typedef struct {
  char *flash, *pair_list;
  gboolean pairs;
} Pairing;

static gboolean add_jobs(Batch *batch, const Options *options, const Pairing *pairing,
                         GError **error) {
  if (pairing->flash && (pairing->pairs || pairing->pair_list))
    return fail(error, NULL, _("--flash names one flash frame, so it cannot go with --pairs"));
  batch->to_folder = pairing->pairs || pairing->pair_list || output_is_folder(options);
  if (pairing->pair_list)
    return pair_by_list(batch, pairing->pair_list, options->inputs, error);
  g_auto(GStrv) inputs = expand_folders(options->inputs, error);
  if (inputs && pairing->pairs)
    return pair_by_exif(batch, inputs, error);
  for (char **input = inputs; input && *input; input++)
    batch_add(batch, *input, pairing->flash);
  return inputs != NULL;
}

int denoise_command(char ***argv) {
  Denoise denoise = {flashgrain_denoise_setup_defaults(), flashgrain_denoise_defaults(), 0};
  g_autofree char *flash = NULL, *pair_list = NULL, *weights = NULL;
  gboolean pairs = FALSE;
  const GOptionEntry entries[] = {
      {"flash", 0, 0, G_OPTION_ARG_FILENAME, &flash, _("The same scene, shot with flash"), "FILE"},
      {"pairs", 0, 0, G_OPTION_ARG_NONE, &pairs,
       _("The inputs are flash and no-flash shots: pair them by Exif"), NULL},
      {"pair-list", 0, 0, G_OPTION_ARG_FILENAME, &pair_list,
       _("Take the pairs from a file with \"photo,flash\" on each line"), "FILE"},
      {"no-align", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &denoise.setup.align,
       _("The frames already agree, as on a tripod"), NULL},
      {"show-trust", 0, 0, G_OPTION_ARG_NONE, &denoise.settings.show_trust,
       _("Show where the flash frame was used, in place of the result"), NULL},
      {"weights", 0, 0, G_OPTION_ARG_FILENAME, &weights,
       _("A model to use in place of the built-in one"), "FILE"},
      {0}};
  Usage usage = {.arguments = "IN... -o OUT",
                 .summary = _("Remove noise, guided by a flash photo if there is one.\n"
                              "With several inputs or a folder, OUT is a folder."),
                 .examples = "  flashgrain denoise dark.jpg --flash flash.jpg -o clean.jpg\n"
                             "  flashgrain denoise dark.jpg -o clean.tif --strength 0.8\n"
                             "  flashgrain denoise --pairs card/ -o clean/ --resume",
                 .entries = entries,
                 .settings = &denoise.settings};
  usage.controls = flashgrain_denoise_controls(&usage.control_count);

  g_auto(Options) options = {0};
  g_auto(Batch) batch = batch_new();
  g_autoptr(GError) error = NULL;
  if (!options_parse(&options, &usage, argv, &error) ||
      !add_jobs(&batch, &options, &(Pairing){flash, pair_list, pairs}, &error) ||
      !batch_prepare(&batch, &options, &(OtherFiles){{pair_list, weights}, NULL}, &error))
    return usage_error(error);
  denoise.setup.weights = weights;
  denoise.jpeg_quality = options.jpeg_quality;
  batch_run(&batch, &options, denoise_one, NULL, &denoise);
  return batch.failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
