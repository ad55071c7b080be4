/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The options that the subcommands share, and sliders as options. */

#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "report.h"

typedef struct {
  char **inputs;
  char *output;
  int threads;
  gboolean quiet;

  /* Only for subcommands that write images. */
  char *format;
  int jpeg_quality;
  gboolean resume;
} Options;

void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

typedef struct {
  const char *arguments, *summary, *examples;
  const GOptionEntry *entries;
  const FlashgrainControl *controls; /* NULL for a subcommand that writes no image */
  gsize control_count;
  gpointer settings; /* where the controls' values go */
} Usage;

gboolean options_parse(Options *options, const Usage *usage, char ***argv, GError **error);

/* Takes a decimal point or comma, in any locale. */
gboolean parse_number(const char *text, const char *option, double minimum, double maximum,
                      double *value, GError **error);

/* Reports the error, and returns the exit status for a wrong command line. */
int usage_error(const GError *error);

#endif
