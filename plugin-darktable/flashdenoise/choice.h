/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Which flash frame belongs to a photo. */

#ifndef FG_CHOICE_H
#define FG_CHOICE_H

#include "params.h"

/* Records flash as the frame for this photo. NO_IMGID records none. */
void fg_choice_set(FgDenoiseParams *params, const dt_image_t *photo, dt_imgid_t flash);

/* The chosen file's full path, or NULL if none was chosen. Free it with g_free(). */
char *fg_choice_path(const FgDenoiseParams *params, const dt_image_t *photo);

/* Why the chosen frame must not be used, as static text, or NULL. */
const char *fg_choice_problem(const FgDenoiseParams *params, const dt_image_t *photo);

/* The nearest shot whose Exif says that the flash fired, or NO_IMGID. */
dt_imgid_t fg_choice_suggest(const dt_image_t *photo);

#endif
