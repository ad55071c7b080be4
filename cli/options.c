/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "options.h"

enum { MAX_THREADS = 1024 };

void options_clear(Options *options) {
  g_strfreev(options->inputs);
  g_free(options->output);
  g_free(options->format);
}

int usage_error(const GError *error) {
  report("%s", error->message);
  return EXIT_USAGE;
}

gboolean parse_number(const char *text, const char *option, double minimum, double maximum,
                      double *value, GError **error) {
  g_autofree char *plain = g_strdelimit(g_strdup(text), ",", '.');
  char *end = NULL;
  *value = g_ascii_strtod(plain, &end);
  return (end > plain && !*end && *value >= minimum && *value <= maximum) ||
         fail(error, NULL, _("--%s takes a number from %g to %g, not \"%s\""), option, minimum,
              maximum, text);
}

static gboolean check_count(int value, const char *option, int maximum, GError **error) {
  return (value >= 0 && value <= maximum) ||
         fail(error, NULL, _("--%s takes a whole number from 1 to %d, not %d"), option, maximum,
              value);
}

typedef struct {
  char *option, *help, *value;
} Slider;

static void clear_slider(gpointer data) {
  Slider *slider = data;
  g_free(slider->option);
  g_free(slider->help);
  g_free(slider->value);
}

static gboolean has_entry(const GOptionEntry *entries, const char *name) {
  for (; entries->long_name; entries++)
    if (g_str_equal(entries->long_name, name))
      return TRUE;
  return FALSE;
}

/* One for each control, but a subcommand's own option of the same name comes first. */
static GArray *add_sliders(GOptionContext *context, const Usage *usage) {
  GArray *sliders = g_array_new(FALSE, TRUE, sizeof(Slider));
  g_array_set_size(sliders, usage->control_count);
  g_array_set_clear_func(sliders, clear_slider);
  for (gsize i = 0; i < usage->control_count; i++) {
    const FlashgrainControl *control = &usage->controls[i];
    Slider *slider = &g_array_index(sliders, Slider, i);
    slider->option = g_strdelimit(g_strdup(control->name), "_", '-');
    slider->help =
        g_strdup_printf(_("%s (%g to %g, default %g)"), flashgrain_translate(control->tooltip),
                        control->minimum, control->maximum, control->default_value);
    const GOptionEntry entries[] = {
        {slider->option, 0, 0, G_OPTION_ARG_FILENAME, &slider->value, slider->help, "X"}, {0}};
    if (!has_entry(usage->entries, slider->option))
      g_option_context_add_main_entries(context, entries, NULL);
  }
  return sliders;
}

static gboolean read_sliders(const GArray *sliders, const Usage *usage, GError **error) {
  for (gsize i = 0; i < usage->control_count; i++) {
    const FlashgrainControl *control = &usage->controls[i];
    const Slider *slider = &g_array_index(sliders, Slider, i);
    if (slider->value &&
        !parse_number(slider->value, slider->option, control->minimum, control->maximum,
                      G_STRUCT_MEMBER_P(usage->settings, control->offset), error))
      return FALSE;
  }
  return TRUE;
}

gboolean options_parse(Options *options, const Usage *usage, char ***argv, GError **error) {
  const GOptionEntry first[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output, _("Where to write the result"),
       "OUT"},
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->inputs, NULL, NULL},
      {0}};
  const GOptionEntry for_images[] = {
      {"format", 0, 0, G_OPTION_ARG_FILENAME, &options->format,
       _("In an output folder, write jpg, png, tif, webp, heic or avif (default: as the input)"),
       "EXT"},
      {"jpeg-quality", 0, 0, G_OPTION_ARG_INT, &options->jpeg_quality,
       _("From 1 to 100 (default: high, and never below the input's)"), "N"},
      {"resume", 0, 0, G_OPTION_ARG_NONE, &options->resume, _("Skip the outputs that exist"), NULL},
      {0}};
  const GOptionEntry last[] = {
      {"threads", 0, 0, G_OPTION_ARG_INT, &options->threads,
       _("How many to use (default: one for each processor)"), "N"},
      {"quiet", 'q', 0, G_OPTION_ARG_NONE, &options->quiet, _("Show no progress bar"), NULL},
      {0}};

  g_autoptr(GOptionContext) context = g_option_context_new(usage->arguments);
  g_autofree char *examples = g_strconcat(_("Examples:"), "\n", usage->examples, NULL);
  g_option_context_set_summary(context, usage->summary);
  g_option_context_set_description(context, examples);
  g_option_context_add_main_entries(context, first, NULL);
  g_option_context_add_main_entries(context, usage->entries, NULL);
  g_autoptr(GArray) sliders = add_sliders(context, usage);
  if (usage->control_count)
    g_option_context_add_main_entries(context, for_images, NULL);
  g_option_context_add_main_entries(context, last, NULL);

  if (!g_option_context_parse_strv(context, argv, error) || !read_sliders(sliders, usage, error) ||
      !check_count(options->threads, "threads", MAX_THREADS, error) ||
      !check_count(options->jpeg_quality, "jpeg-quality", 100, error))
    return FALSE;
  if (!options->threads)
    options->threads = (int)g_get_num_processors();
  return (options->output && *options->output) ||
         fail(error, NULL, _("Say where the result goes, with -o"));
}
