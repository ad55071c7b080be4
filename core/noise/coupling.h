/* SPDX-License-Identifier: LGPL-3.0-or-later */

/* Samples flows made of the layers of Kousha et al., such as their four-block model. */

#ifndef FG_NOISE_COUPLING_H
#define FG_NOISE_COUPLING_H

#include "weights.h"

typedef struct FgCouplingFlow FgCouplingFlow;

/* Such a flow knows five ISOs, and takes the nearest. */
FgCouplingFlow *fg_coupling_flow_load(const FgWeights *weights, int phone, double iso,
                                      GError **error);
void fg_coupling_flow_free(FgCouplingFlow *flow);

/* Its networks see the clean image around a pixel, so the region's whole source is read first. */
gboolean fg_coupling_flow_render(const FgCouplingFlow *flow,
                                 const FlashgrainNoiseSettings *settings,
                                 const FlashgrainSource *image, double scale,
                                 const FlashgrainSink *sink, const FlashgrainRun *run,
                                 GError **error);

#endif
