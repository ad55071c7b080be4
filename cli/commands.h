/* SPDX-License-Identifier: GPL-3.0-or-later */

/* Each takes the arguments from its own name on, may change them, and returns the exit status. */

#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

int noise_command(char ***argv);
int denoise_command(char ***argv);
int match_command(char ***argv);

#endif
