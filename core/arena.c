/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "arena.h"

#include "common.h"

#include <string.h>

/* AddressSanitizer finds overruns only between pieces that come from the heap. */
#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__)
#define MAPS_PAGES
#include <sys/mman.h>
#endif

enum { CACHE_LINE = 64, HUGE_PAGE = 1 << 21, LEAST_BLOCK = 4 * HUGE_PAGE };

typedef struct {
  guint8 *start;
  gsize size, used;
} Block;

struct FgArena {
  GArray *blocks;
  guint current, dirty; /* the block in use, and how many were used before a rewind */
};

static gsize round_up(gsize size, gsize unit) {
  return (size + unit - 1) / unit * unit;
}

#ifdef MAPS_PAGES

static Block new_block(gsize size) {
  size = round_up(MAX(size, LEAST_BLOCK), HUGE_PAGE);
  guint8 *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    return (Block){0};
  madvise(start, size, MADV_HUGEPAGE);
  return (Block){start, size, 0};
}

static void free_block(gpointer data) {
  const Block *block = data;
  munmap(block->start, block->size);
}

#else

static Block new_block(gsize size) {
  return (Block){fg_try_alloc0(size), size, 0};
}

static void free_block(gpointer data) {
  fg_free(((Block *)data)->start);
}

#endif

FgArena *fg_arena_new(void) {
  FgArena *arena = g_atomic_rc_box_new0(FgArena);
  arena->blocks = g_array_new(FALSE, FALSE, sizeof(Block));
  g_array_set_clear_func(arena->blocks, free_block);
  return arena;
}

FgArena *fg_arena_ref(FgArena *arena) {
  return g_atomic_rc_box_acquire(arena);
}

static void clear_arena(gpointer data) {
  g_array_unref(((FgArena *)data)->blocks);
}

void fg_arena_unref(FgArena *arena) {
  g_atomic_rc_box_release_full(arena, clear_arena);
}

void fg_arena_rewind(FgArena *arena) {
#ifndef MAPS_PAGES
  g_array_set_size(arena->blocks, 0);
#endif
  arena->current = 0;
  arena->dirty = arena->blocks->len;
  for (guint i = 0; i < arena->dirty; i++)
    g_array_index(arena->blocks, Block, i).used = 0;
}

static Block *block_with_room(FgArena *arena, gsize size) {
  for (; arena->current < arena->blocks->len; arena->current++) {
    Block *block = &g_array_index(arena->blocks, Block, arena->current);
    if (block->used + size <= block->size)
      return block;
  }
  Block block = new_block(size);
  if (!block.start)
    return NULL;
  g_array_append_val(arena->blocks, block);
  return &g_array_index(arena->blocks, Block, arena->current);
}

gpointer fg_arena_take(FgArena *arena, gsize size) {
  Block *block = block_with_room(arena, size);
  if (!block)
    return NULL;
  gpointer piece = block->start + block->used;
  /* An odd number of lines keeps pieces of one size out of each other's cache sets. */
  block->used += round_up(size, CACHE_LINE) | CACHE_LINE;
  return arena->current < arena->dirty ? memset(piece, 0, size) : piece;
}
