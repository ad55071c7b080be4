/* SPDX-License-Identifier: GPL-3.0-or-later */

#include "exif.h"

#include <errno.h>
#include <gexiv2/gexiv2.h>
#include <string.h>

/* NULL if the file has nothing that Exiv2 can read. */
static GExiv2Metadata *open_metadata(const char *path) {
  gexiv2_initialize();
  gexiv2_log_set_level(GEXIV2_LOG_LEVEL_MUTE);
  /* Exiv2 would take "-" for standard input, and some other names for addresses. */
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  g_autoptr(GExiv2Metadata) metadata = gexiv2_metadata_new();
  return gexiv2_metadata_open_path(metadata, absolute, NULL) ? g_steal_pointer(&metadata) : NULL;
}

static char *text_of(GExiv2Metadata *metadata, const char *tag) {
  char *text = gexiv2_metadata_try_get_tag_string(metadata, tag, NULL);
  return text ? g_strstrip(text) : NULL;
}

static double number_of(GExiv2Metadata *metadata, const char *tag) {
  g_autofree char *text = text_of(metadata, tag);
  return text ? g_ascii_strtod(text, NULL) : 0;
}

static Flash read_flash(GExiv2Metadata *metadata) {
  g_autofree char *bits = text_of(metadata, "Exif.Photo.Flash");
  if (bits)
    return g_ascii_strtoll(bits, NULL, 10) & 1 ? FLASH_FIRED : FLASH_OFF;
  g_autofree char *fired = text_of(metadata, "Xmp.exif.Flash/exif:Fired");
  if (fired)
    return g_ascii_strcasecmp(fired, "true") == 0 ? FLASH_FIRED : FLASH_OFF;
  return FLASH_UNKNOWN;
}

static double read_time(GExiv2Metadata *metadata) {
  g_autofree char *stamp = text_of(metadata, "Exif.Photo.DateTimeOriginal");
  if (!stamp || strlen(stamp) != strlen("2000:01:01 00:00:00"))
    return 0;
  stamp[4] = stamp[7] = '-';
  g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
  g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(stamp, zone);
  g_autofree char *digits = text_of(metadata, "Exif.Photo.SubSecTimeOriginal");
  g_autofree char *fraction = g_strconcat("0.", digits, NULL);
  return time ? (double)g_date_time_to_unix(time) + g_ascii_strtod(fraction, NULL) : 0;
}

static gboolean describes_photo(GExiv2Metadata *metadata) {
  static const char *const tags[] = {
      "Exif.Image.ExifTag",  "Exif.Image.GPSTag",           "Exif.Image.Make",
      "Exif.Image.Model",    "Exif.Image.Artist",           "Exif.Image.Copyright",
      "Exif.Image.DateTime", "Exif.Image.ImageDescription",
  };
  for (gsize i = 0; i < G_N_ELEMENTS(tags); i++)
    if (gexiv2_metadata_try_has_tag(metadata, tags[i], NULL))
      return TRUE;
  return FALSE;
}

Exif *exif_read(const char *path) {
  Exif *exif = g_new0(Exif, 1);
  g_autoptr(GExiv2Metadata) metadata = open_metadata(path);
  if (!metadata)
    return exif;
  g_autofree char *rules = text_of(metadata, "Exif.Iop.InteroperabilityIndex");
  g_autofree char *extras = text_of(metadata, "Exif.Image.ExtraSamples");
  const double colour_space = number_of(metadata, "Exif.Photo.ColorSpace");
  const double orientation = number_of(metadata, "Exif.Image.Orientation");
  *exif = (Exif){
      .make = text_of(metadata, "Exif.Image.Make"),
      .model = text_of(metadata, "Exif.Image.Model"),
      .iso = number_of(metadata, "Exif.Photo.ISOSpeedRatings"),
      .time = read_time(metadata),
      .flash = read_flash(metadata),
      .orientation = orientation >= 1 && orientation <= 8 ? (int)orientation : 0,
      /* The standard's way to say it, then the one that some cameras use. */
      .is_adobe_rgb = (colour_space != 1 && g_strcmp0(rules, "R03") == 0) || colour_space == 2,
      .lacks_alpha = extras && extras[0] == '0',
      .describes_photo = describes_photo(metadata),
  };
  return exif;
}

void exif_free(Exif *exif) {
  g_free(exif->make);
  g_free(exif->model);
  g_free(exif);
}

/* The tags that hold for a new file of the same picture. */
static GExiv2Metadata *open_for_copying(const char *path, int orientation) {
  /* How the old file stored its pixels, and what libvips has copied already. */
  static const char *const stale[] = {
      "Exif.Image.InterColorProfile", "Exif.Image.XMLPacket",     "Exif.Image.ImageWidth",
      "Exif.Image.ImageLength",       "Exif.Image.BitsPerSample", "Exif.Image.SampleFormat",
      "Exif.Image.Compression",       "Exif.Image.Predictor",     "Exif.Image.SamplesPerPixel",
      "Exif.Image.ExtraSamples",      "Exif.Image.ColorMap",      "Exif.Image.PlanarConfiguration",
      "Exif.Image.TileWidth",         "Exif.Image.TileLength",    "Exif.Image.TileOffsets",
      "Exif.Image.TileByteCounts",    "Exif.Image.JPEGTables",    "Exif.Image.ImageSourceData",
  };
  GExiv2Metadata *metadata = open_metadata(path);
  if (!metadata)
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS(stale); i++)
    gexiv2_metadata_try_clear_tag(metadata, stale[i], NULL);
  gexiv2_metadata_try_erase_exif_thumbnail(metadata, NULL);
  gexiv2_metadata_try_set_tag_long(metadata, "Exif.Image.Orientation", orientation, NULL);
  if (gexiv2_metadata_try_has_tag(metadata, "Xmp.tiff.Orientation", NULL))
    gexiv2_metadata_try_set_tag_long(metadata, "Xmp.tiff.Orientation", orientation, NULL);
  return metadata;
}

GBytes *exif_block(const char *path, int orientation) {
  g_autoptr(GExiv2Metadata) metadata = open_for_copying(path, orientation);
  g_autoptr(GBytes) tags =
      metadata ? gexiv2_metadata_get_exif_data(metadata, GEXIV2_BYTE_ORDER_LITTLE, NULL) : NULL;
  if (!tags)
    return NULL;
  GString *block = g_string_new_len("Exif\0", sizeof "Exif\0");
  g_string_append_len(block, g_bytes_get_data(tags, NULL), (gssize)g_bytes_get_size(tags));
  return g_string_free_to_bytes(block);
}

gboolean exif_copy(const char *path, const NewFile *file, int orientation, GError **error) {
  g_autoptr(GExiv2Metadata) metadata = open_for_copying(path, orientation);
  if (!metadata)
    return fail(error, path, _("The file changed while it was in use"));
  g_autoptr(GError) cause = NULL;
  errno = 0;
  const gboolean saved = gexiv2_metadata_save_file(metadata, file->draft, &cause);
  /* Exiv2 does not notice when its last write fails. */
  if (errno == ENOSPC || errno == EFBIG || errno == EDQUOT || errno == EIO)
    return fail_to_write(error, file->name);
  if (!saved)
    report(_("%s: The Exif tags cannot be copied to this file: %s"), file->name, cause->message);
  return TRUE;
}
