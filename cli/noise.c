/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "batch.h"
#include "commands.h"
#include "csv.h"
#include "draw.h"
#include "image/output.h"
#include "paths.h"

#include <stdlib.h>

/* Below this, JPEG smooths away the noise of low ISOs. */
enum { LEAST_JPEG_QUALITY = 98 };

typedef struct {
  FlashgrainNoiseSettings settings;
  Choices choices;
  gboolean seed_is_final;
  int jpeg_quality;
  const char *csv;       /* may be NULL */
  GString *skipped_rows; /* for outputs that an interrupted run wrote but did not list */
} Noise;

static FlashgrainNoiseSettings settings_for(const Noise *noise, const Job *job, const Exif *exif) {
  FlashgrainNoiseSettings settings = noise->settings;
  g_autofree char *name = g_path_get_basename(job->input);
  if (!noise->seed_is_final)
    settings.seed = flashgrain_image_seed(settings.seed, name);
  flashgrain_noise_settings_from_exif(&settings, exif->make, exif->model, exif->iso);
  choices_draw(&noise->choices, &settings);
  return settings;
}

static void note_skipped(G_GNUC_UNUSED Task *task, const Job *job, gconstpointer data) {
  const Noise *noise = data;
  g_autoptr(Exif) exif = exif_read(job->input);
  const FlashgrainNoiseSettings settings = settings_for(noise, job, exif);
  g_autofree char *row = csv_row(job->output, job->input, &settings);
  g_string_append(noise->skipped_rows, row);
}

static void add_noise(Task *task, const Job *job, gconstpointer data) {
  const Noise *noise = data;
  const OutputSettings how = {noise->jpeg_quality, LEAST_JPEG_QUALITY, .in_place = TRUE,
                              .is_overlay = noise->settings.noise_only};
  g_autoptr(Input) input = input_open(task, job->input);
  g_autoptr(Output) output = input ? output_open(input, job->output, &how) : NULL;
  if (!output)
    return;
  FlashgrainNoiseSettings settings = settings_for(noise, job, input->exif);
  settings.clipped = output->layout.depth != DEPTH_FLOAT;
  GError *error = NULL;
  g_autoptr(FlashgrainNoisePlan) plan = flashgrain_noise_plan(&settings, &error);
  if (!plan || !flashgrain_noise_render(plan, &input->source, 1, &output->sink,
                                        task_step(task, 0, 1), &error))
    task_fail(task, error);
  output_finish(output);
  g_autofree char *row = csv_row(job->output, job->input, &settings);
  if (noise->csv && task_is_ok(task) && !csv_append(noise->csv, row, &error))
    task_fail(task, error);
}

/* A list that is already in the folder must not go stale, so it is kept up too. */
static char *default_csv(const char *folder, const Choices *choices) {
  g_autofree char *path = g_build_filename(folder, "noise.csv", NULL);
  return choices_vary(choices) || g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path)
                                                                        : NULL;
}

static int run_batch(Batch *batch, const Options *options, Noise *noise) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GString) skipped_rows = g_string_new(NULL);
  noise->skipped_rows = skipped_rows;
  if (noise->csv && !csv_append(noise->csv, "", &error))
    return usage_error(error);
  batch_run(batch, options, add_noise, noise->csv ? note_skipped : NULL, noise);
  if (noise->csv && !csv_tidy(noise->csv, skipped_rows->str, &error))
    report("%s", error->message);
  return error || batch->failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

static gboolean parse_seed(const char *text, guint32 *seed, GError **error) {
  guint64 value = *seed;
  if (text && !g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT32, &value, NULL))
    return fail(error, NULL, _("--seed takes a whole number from 0 to %u, not \"%s\""), G_MAXUINT32,
                text);
  *seed = value;
  return TRUE;
}

/* A profile that the core refuses is named, and before any work starts. */
static char *read_profile(const char *path, FlashgrainNoiseSettings settings, GError **error) {
  g_autofree char *text = read_text(path, error);
  if (!text)
    return NULL;
  g_autoptr(GError) cause = NULL;
  settings.profile = *text ? text : " ";
  g_autoptr(FlashgrainNoisePlan) plan = flashgrain_noise_plan(&settings, &cause);
  if (!plan && cause->code == FLASHGRAIN_ERROR_PROFILE) {
    fail(error, path, "%s", cause->message);
    return NULL;
  }
  return g_steal_pointer(&text);
}

int noise_command(char ***argv) {
  Noise noise = {.settings = flashgrain_noise_defaults()};
  FlashgrainNoiseSettings *settings = &noise.settings;
  settings->keep_tones = FALSE;
  g_autofree char *camera = NULL, *iso = NULL, *profile = NULL, *seed = NULL, *csv = NULL,
                  *weights = NULL;
  const GOptionEntry entries[] = {
      {"camera", 0, 0, G_OPTION_ARG_FILENAME, &camera,
       _("A camera's id; or several, with commas, or \"any\", to draw one for each image"), "ID"},
      {"iso", 0, 0, G_OPTION_ARG_FILENAME, &iso,
       _("The ISO, or a range such as 400-6400 to draw one for each image"), "N"},
      {"profile", 0, 0, G_OPTION_ARG_FILENAME, &profile,
       _("Noise measured by flashgrain match, in place of a camera and ISO"), "FILE"},
      {"seed", 0, 0, G_OPTION_ARG_FILENAME, &seed,
       _("The same seed gives the same noise (default: from the file's name)"), "N"},
      {"keep-tones", 0, 0, G_OPTION_ARG_NONE, &settings->keep_tones,
       _("Do not shift the tones as the camera's noise does"), NULL},
      {"noise-only", 0, 0, G_OPTION_ARG_NONE, &settings->noise_only,
       _("Write the noise alone on middle grey, for a layer in Grain Merge mode"), NULL},
      {"csv", 0, 0, G_OPTION_ARG_FILENAME, &csv,
       _("List what each image got (default when drawing: noise.csv in the output folder)"),
       "FILE"},
      {"weights", 0, 0, G_OPTION_ARG_FILENAME, &weights,
       _("A model to use in place of the built-in one"), "FILE"},
      {0}};
  Usage usage = {
      .arguments = "IN... -o OUT",
      .summary = _("Add the noise of a real camera. With several inputs or a folder, OUT is a "
                   "folder.\nWithout --camera and --iso, the image's Exif chooses where it can."),
      .examples =
          "  flashgrain noise render.png -o noisy.png --camera pixel --iso 3200\n"
          "  flashgrain noise element.png -o grainy.png --profile photo.profile --keep-tones\n"
          "  flashgrain noise clean/ -o noisy/ --camera any --iso 100-6400 --seed 1",
      .entries = entries,
      .settings = settings};
  usage.controls = flashgrain_noise_controls(&usage.control_count);

  g_auto(Options) options = {0};
  g_autoptr(GError) error = NULL;
  if (!options_parse(&options, &usage, argv, &error) ||
      !choices_parse(&noise.choices, camera, iso, &error) ||
      !parse_seed(seed, &settings->seed, &error))
    return usage_error(error);
  if (profile && (camera || iso)) {
    fail(&error, NULL, _("--profile replaces --camera and --iso: give one or the other"));
    return usage_error(error);
  }
  settings->weights = weights;
  g_autofree char *profile_text = profile ? read_profile(profile, *settings, &error) : NULL;
  settings->profile = profile_text;
  g_auto(GStrv) inputs = error ? NULL : expand_folders(options.inputs, &error);
  if (!inputs)
    return usage_error(error);

  g_auto(Batch) batch = batch_new();
  for (char **input = inputs; *input; input++)
    batch_add(&batch, *input, NULL);
  batch.to_folder = output_is_folder(&options);
  noise.seed_is_final = seed && !batch.to_folder;
  noise.jpeg_quality = options.jpeg_quality;
  if (!csv && batch.to_folder)
    csv = default_csv(options.output, &noise.choices);
  noise.csv = csv;
  if (!batch_prepare(&batch, &options, &(OtherFiles){{profile, weights}, csv}, &error))
    return usage_error(error);
  return run_batch(&batch, &options, &noise);
}
