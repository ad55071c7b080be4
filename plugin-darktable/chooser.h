/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The controls for choosing a second image: drag it from the filmstrip, pick a file, or
 * accept a suggestion. */

#ifndef FG_CHOOSER_H
#define FG_CHOOSER_H

#include "host.h"

/* Gets another image than the one being edited, or NO_IMGID when the user removes the choice. */
typedef void (*FgChosenFunc)(dt_iop_module_t *self, dt_imgid_t image);

typedef struct FgChooser FgChooser;

/* Appends the controls to self->widget, which owns the chooser and becomes the drop target. */
FgChooser *fg_chooser_new(dt_iop_module_t *self, const char *title, const char *tooltip,
                          FgChosenFunc chosen);

/* The chosen file, or "" for none. */
void fg_chooser_show(FgChooser *chooser, const char *file);

/* NO_IMGID hides the suggestion. */
void fg_chooser_suggest(FgChooser *chooser, dt_imgid_t image);

#endif
