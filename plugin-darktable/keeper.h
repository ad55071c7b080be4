/* SPDX-License-Identifier: GPL-3.0-or-later */

/* darktable erases the history entries of a module that it cannot load, as after an upgrade.
 * The keeper holds a copy of ours in the library and puts them back. */

#ifndef FG_KEEPER_H
#define FG_KEEPER_H

/* Restores what was erased since the modules last ran, then follows every edit. */
void fg_keeper_start(void);

#endif
