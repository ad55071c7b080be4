/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The CSV file that says which camera, ISO and seed each output got. It grows with each
 * image and keeps the rows of other runs, which may be writing to it at the same time. */

#ifndef CLI_CSV_H
#define CLI_CSV_H

#include "report.h"

char *csv_row(const char *output, const char *input, const FlashgrainNoiseSettings *settings);

/* Makes the file if it is missing, and fails if it holds anything else. */
gboolean csv_append(const char *path, const char *rows, GError **error);

/* Sorts the rows, and keeps the last for each output. defaults count as the earliest rows. */
gboolean csv_tidy(const char *path, const char *defaults, GError **error);

#endif
