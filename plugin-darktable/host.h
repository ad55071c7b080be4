/* SPDX-License-Identifier: GPL-3.0-or-later */

/* darktable's own headers, and the calls that differ between its releases. */

#ifndef FG_HOST_H
#define FG_HOST_H

#include "config.h"

#include "common/module_api.h"
#include "iop/iop_api.h"

#include "bauhaus/bauhaus.h"
#include "common/darktable.h"
#include "common/history.h"
#include "common/image_cache.h"
#include "common/imagebuf.h"
#include "common/iop_order.h"
#include "common/mipmap_cache.h"
#include "control/control.h"
#include "develop/develop.h"
#include "develop/imageop.h"
#include "develop/imageop_gui.h"
#include "develop/tiling.h"
#include "dtgtk/button.h"
#include "gui/accelerators.h"
#include "gui/gtk.h"
#include "gui/presets.h"

/* Our texts are in Flashgrain's catalogue, not darktable's. */
#undef _
#undef N_
#include "common.h"

/* Only a marker for darktable's parser here: module.c answers the version queries. */
#undef DT_MODULE_INTROSPECTION
#define DT_MODULE_INTROSPECTION(version, type) enum { FG_PARAMS_VERSION = (version) }

#if FG_DARKTABLE_RELEASE < 502
#define FG_SINGLETON(name) darktable.name,
#else
#define FG_SINGLETON(name)
#endif

#define fg_image_lock(id) dt_image_cache_get(FG_SINGLETON(image_cache)(id), 'r')
#define fg_image_unlock(image) dt_image_cache_read_release(FG_SINGLETON(image_cache)(image))
#define fg_forget_thumbnails(id) dt_mipmap_cache_remove(FG_SINGLETON(mipmap_cache)(id))
#define fg_start_job(job) dt_control_add_job(FG_SINGLETON(control) DT_JOB_QUEUE_USER_BG, job)

#endif
