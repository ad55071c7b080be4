/* SPDX-License-Identifier: GPL-3.0-or-later */

/* The darkroom's tabs list their modules by name, so a new module is in none. */

#ifndef FG_TABS_H
#define FG_TABS_H

/* Adds our modules to the built-in layouts, which darktable writes anew at each start. */
void fg_tabs_extend(void);

#endif
