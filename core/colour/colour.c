/* SPDX-License-Identifier: LGPL-3.0-or-later */

#include "colour/colour.h"

#include "common.h"

FgColourSpace fg_colour_space(void) {
  FgColourSpace space = {.is_linear = TRUE};
  for (int channel = 0; channel < 3; channel++)
    space.to_core[channel][channel] = space.from_core[channel][channel] = 1;
  return space;
}

void fg_colour_convert(FgConvertFunc convert, const FgColourSpace *space,
                       const FlashgrainBuffer *from, const FlashgrainBuffer *to,
                       FlashgrainRect rect) {
  for (int y = rect.y; y < rect.y + rect.height; y++)
    convert(space, fg_buffer_pixel(from, rect.x, y), fg_buffer_pixel(to, rect.x, y), rect.width);
}

void flashgrain_encode(const FlashgrainBuffer *buffer) {
  const FgColourSpace space = fg_colour_space();
  fg_colour_convert(fg_colour_kernels(fg_isa())->to_core, &space, buffer, buffer, buffer->rect);
}

void flashgrain_decode(const FlashgrainBuffer *buffer) {
  const FgColourSpace space = fg_colour_space();
  fg_colour_convert(fg_colour_kernels(fg_isa())->from_core, &space, buffer, buffer, buffer->rect);
}
