/* SPDX-License-Identifier: GPL-3.0-or-later */

/* libvips, with the automatic pointers that its releases before 8.15 lack. */

#ifndef CLI_LIBVIPS_H
#define CLI_LIBVIPS_H

#include <vips/vips.h>

#if VIPS_MAJOR_VERSION == 8 && VIPS_MINOR_VERSION < 15
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VipsImage, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VipsOperation, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VipsSource, g_object_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VipsTarget, g_object_unref)
#endif

#endif
