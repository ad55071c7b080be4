/* SPDX-License-Identifier: GPL-3.0-or-later */

/* What the two processing modules share. */

#ifndef FG_MODULE_H
#define FG_MODULE_H

#include "host.h"

/* Makes darktable accept our modules. Call it from init_global(). */
void fg_module_register(void);

/* Each control's value is the float parameter of the same name. */
typedef const FlashgrainControl *(*FgControlsFunc)(gsize *count);

/* Gives those parameters the controls' ranges, defaults and labels. */
void fg_controls_describe(dt_iop_module_so_t *module, FgControlsFunc controls);
void fg_controls_read(const dt_iop_module_t *self, FgControlsFunc controls, gconstpointer params,
                      gpointer settings);
GtkWidget *fg_controls_add_slider(dt_iop_module_t *self, const FlashgrainControl *control);

/* Sets the label of a parameter that is not a control. */
void fg_param_label(dt_iop_module_so_t *module, const char *param, const char *label);

/* A built-in preset: the defaults, but for one slider. */
void fg_add_preset(dt_iop_module_so_t *module, const char *name, const char *param, float value);

GtkWidget *fg_add_toggle(dt_iop_module_t *self, const char *param, const char *tooltip);

/* darktable's thread count, and an early end when it drops the pipe. */
FlashgrainRun fg_pipe_run(dt_dev_pixelpipe_t *pipe);

/* Shows text on the module's header, or for an export as a message. NULL clears it. */
void fg_report(const dt_dev_pixelpipe_iop_t *piece, const char *text);

/* Reports the error and lets the pixels through unchanged. */
void fg_fail(const dt_dev_pixelpipe_iop_t *piece, const GError *error, const void *input,
             void *output, const dt_iop_roi_t *roi_in, const dt_iop_roi_t *roi_out);

#endif
