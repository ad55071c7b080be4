/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "noise/match/blocks.h"

#include "noise/tiles.h"
#include "parallel.h"

#include <math.h>
#include <string.h>

/* Blocks overlap: each is two by two quarters. */
enum { SIDE = FG_BLOCK_SIDE, QUARTER = SIDE / 2, SCAN_WIDTH = 512, SCAN_HEIGHT = 64 };
enum { PHOTO_BLOCKS = 4096, MOST_BLOCKS = 3 * PHOTO_BLOCKS, GREY_SAMPLES = 256 };

/* Past these, a channel is clipped too hard to show its noise. */
#define DARKEST 0.004F
#define LIGHTEST 0.97F
#define LARGEST_ENERGY 1e6F
#define OPAQUE 0.999F
/* Far below one 16-bit step. */
#define LEAST_DEVIATION 2e-6F
/* A block is print or a frame if it has contrast while most pixels repeat the one before. */
#define DRAWN_DEVIATION 0.012F
#define DRAWN_REPEATS 150
#define UNEVEN_DEVIATION 0.05F

typedef float Pixels[SIDE][SIDE][4];

typedef struct {
  const FlashgrainSource *photo, *clean;
  FgTiling scan;
  int across, down; /* in quarters */
  guint8 *usable;
  int *chosen; /* the first quarter of each block */
  FgBlock *blocks;
  const FgSquareKernels *kernels;
  FgSquare cosines;
} Job;

static gboolean is_usable(const FlashgrainBuffer *tile, int left, int top) {
  FgQuad sums = {0}, squares = {0};
  for (int y = 0; y < QUARTER; y++) {
    const FgQuad *row = (const FgQuad *)fg_buffer_pixel(tile, left, top + y);
    FgQuad sum = {0}, square = {0};
    for (int x = 0; x < QUARTER; x++) {
      sum += row[x];
      square += row[x] * row[x];
    }
    sums += sum;
    squares += square;
  }
  FgQuad means = sums * (1.F / (QUARTER * QUARTER));
  gboolean usable = squares[0] + squares[1] + squares[2] < LARGEST_ENERGY && means[3] > OPAQUE;
  for (int c = 0; c < 3; c++)
    usable &= means[c] > DARKEST && means[c] < LIGHTEST;
  return usable;
}

static gboolean scan_tile(int number, FgWorker *worker, gpointer data) {
  const Job *job = data;
  FlashgrainBuffer tile = {fg_worker_scratch(worker, sizeof(float) * 4 * SCAN_WIDTH * SCAN_HEIGHT),
                           4 * SCAN_WIDTH, fg_tiling_tile(job->scan, number)};
  if (!tile.pixels)
    return FALSE;
  job->photo->read(&tile, job->photo->data);
  const FlashgrainRect *all = &job->scan.region;
  for (int y = tile.rect.y; y < tile.rect.y + tile.rect.height; y += QUARTER)
    for (int x = tile.rect.x; x < tile.rect.x + tile.rect.width; x += QUARTER)
      job->usable[(y - all->y) / QUARTER * job->across + (x - all->x) / QUARTER] =
          is_usable(&tile, x, y);
  return TRUE;
}

/* Leaves only those quarters usable that start a block, and counts them. */
static int find_starts(const Job *job) {
  int count = 0, across = job->across;
  for (gsize y = 0; y + 1 < (gsize)job->down; y++) {
    guint8 *restrict row = job->usable + y * across;
    const guint8 *restrict below = row + across;
    for (int x = 0; x + 1 < across; x++)
      count += row[x] &= row[x + 1] & below[x] & below[x + 1];
    row[across - 1] = FALSE;
  }
  return count;
}

/* Returns how many were chosen. */
static int choose_blocks(Job *job, int halvings) {
  int quarters = job->across * (job->down - 1), available = find_starts(job), count = 0;
  int wanted = fg_ceil_div(MIN(available, PHOTO_BLOCKS), 1 << halvings);
  for (int i = 0, credit = 0; i < quarters; i++)
    if (job->usable[i] && (credit += wanted) >= available) {
      credit -= available;
      job->chosen[count++] = i;
    }
  return count;
}

static int count_repeats(const Pixels pixels) {
  int repeats = 0;
  for (int y = 0; y < SIDE; y++)
    for (int x = 1; x < SIDE; x++)
      repeats += pixels[y][x][0] == pixels[y][x - 1][0] && pixels[y][x][1] == pixels[y][x - 1][1] &&
                 pixels[y][x][2] == pixels[y][x - 1][2];
  return repeats;
}

/* Returns the variance of the block's values about its colour. */
static float transform(const Job *job, const Pixels pixels, FgBlock *block) {
  float energy = 0;
  for (int c = 0; c < 3; c++) {
    FgSquare plane;
    for (int y = 0; y < SIDE; y++)
      for (int x = 0; x < SIDE; x++)
        plane[y][x] = pixels[y][x][c] - pixels[0][0][c];
    job->kernels->transform(job->cosines, plane, block->spectrum[c]);
    block->colour[c] = pixels[0][0][c] + block->spectrum[c][0][0] / SIDE;
    block->spectrum[c][0][0] = 0;
    for (int v = 0; v < SIDE; v++)
      for (int u = 0; u < SIDE; u++)
        energy += block->spectrum[c][v][u] * block->spectrum[c][v][u];
  }
  return energy / (3 * SIDE * SIDE);
}

/* Leaves no positive evenness in a block that turns out to be of no use. */
static gboolean read_block(int number, G_GNUC_UNUSED FgWorker *worker, gpointer data) {
  const Job *job = data;
  int quarter = job->chosen[number];
  FlashgrainRect rect = {job->scan.region.x + quarter % job->across * QUARTER,
                         job->scan.region.y + quarter / job->across * QUARTER, SIDE, SIDE};
  Pixels pixels;
  FlashgrainBuffer buffer = {(float *)pixels, 4 * SIDE, rect};
  FgBlock *block = &job->blocks[number], clean;
  job->photo->read(&buffer, job->photo->data);
  float deviation = sqrtf(transform(job, pixels, block));
  gboolean drawn = deviation > DRAWN_DEVIATION && count_repeats(pixels) > DRAWN_REPEATS;
  block->evenness = deviation > LEAST_DEVIATION && !drawn;
  block->paired = job->clean != NULL;
  if (!block->paired)
    return TRUE;
  job->clean->read(&buffer, job->clean->data);
  for (int i = 0; i < 4; i++)
    block->evenness *= is_usable(&buffer, rect.x + i % 2 * QUARTER, rect.y + i / 2 * QUARTER);
  float detail = transform(job, pixels, &clean);
  float difference = 0;
  for (int c = 0; c < 3; c++)
    for (int v = 0; v < SIDE; v++)
      for (int u = 0; u < SIDE; u++)
        difference += fabsf(block->spectrum[c][v][u] -= clean.spectrum[c][v][u]);
  block->evenness *= (difference > 0) / (1 + detail / (UNEVEN_DEVIATION * UNEVEN_DEVIATION));
  memcpy(block->colour, clean.colour, sizeof clean.colour);
  return TRUE;
}

static void keep_useful(FgBlocks *blocks, int added) {
  int end = blocks->count + added;
  while (blocks->count < end)
    if (blocks->items[blocks->count].evenness > 0)
      blocks->count++;
    else
      blocks->items[blocks->count] = blocks->items[--end];
  if (blocks->count <= MOST_BLOCKS)
    return;
  blocks->count /= 2;
  blocks->halvings++;
  for (int i = 0; i < blocks->count; i++)
    blocks->items[i] = blocks->items[2 * i];
}

gboolean fg_blocks_are_grey(const FgBlocks *blocks) {
  double colour = 0, green = 0;
  for (int i = 0; i < blocks->count; i += fg_ceil_div(blocks->count, GREY_SAMPLES))
    for (int v = 0; v < SIDE; v++)
      for (int u = 0; u < SIDE; u++) {
        const FgSquare *x = blocks->items[i].spectrum;
        colour += fabsf(x[0][v][u] - x[1][v][u]) + fabsf(x[2][v][u] - x[1][v][u]);
        green += fabsf(x[1][v][u]);
      }
  return colour < 0.01 * green;
}

gboolean fg_blocks_gather(FgBlocks *blocks, const FlashgrainSource *photo,
                          const FlashgrainSource *clean, const FlashgrainRun *run, GError **error) {
  FlashgrainRect rect = photo->bounds;
  Job job = {photo, clean, .across = rect.width / QUARTER, .down = rect.height / QUARTER};
  if (job.across < 2 || job.down < 2)
    return TRUE;
  job.scan = (FgTiling){
      {rect.x, rect.y, job.across * QUARTER, job.down * QUARTER}, SCAN_WIDTH, SCAN_HEIGHT};
  g_autofree guint8 *usable = job.usable = g_try_malloc((gsize)job.across * job.down);
  g_autofree int *chosen = job.chosen = g_try_new(int, PHOTO_BLOCKS);
  if (!blocks->items)
    blocks->items = fg_arena_take(blocks->memory, sizeof(FgBlock) * (MOST_BLOCKS + PHOTO_BLOCKS));
  if (!usable || !chosen || !blocks->items)
    return fg_out_of_memory(error);
  FgRunPart part;
  if (!fg_parallel(fg_tiling_count(job.scan), scan_tile, &job, fg_run_part(&part, run, 0, 0.8),
                   error))
    return FALSE;
  for (int x = 0; x < SIDE; x++)
    for (int u = 0; u < SIDE; u++)
      job.cosines[x][u] = sqrt((u ? 2. : 1.) / SIDE) * cos(G_PI * (x + 0.5) * u / SIDE);
  job.kernels = fg_square_kernels(fg_isa());
  job.blocks = blocks->items + blocks->count;
  int count = choose_blocks(&job, blocks->halvings);
  if (!fg_parallel(count, read_block, &job, fg_run_part(&part, run, 0.8, 1), error))
    return FALSE;
  keep_useful(blocks, count);
  return TRUE;
}
