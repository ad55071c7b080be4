/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Memory that is taken piece by piece and given back all at once. Where the system has huge
 * pages it uses them: faulting in small ones can take a quarter of a short job's time. */

#ifndef FG_ARENA_H
#define FG_ARENA_H

#include <glib.h>

typedef struct FgArena FgArena;

FgArena *fg_arena_new(void);
FgArena *fg_arena_ref(FgArena *arena);
void fg_arena_unref(FgArena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FgArena, fg_arena_unref)

/* Zeros, aligned for any vector, or NULL if memory ran out. For one thread at a time. */
gpointer fg_arena_take(FgArena *arena, gsize size);

/* Takes every piece back, to give it out again. That is much quicker than getting new pages. */
void fg_arena_rewind(FgArena *arena);

#endif
