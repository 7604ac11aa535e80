/* gpu/opencl: its kernel is compiled for the chain's length and the device's vectors. */
#ifndef INTENSITY_OPENCL_H
#define INTENSITY_OPENCL_H

#include "chain.h"

#include <perflab/plugin.h>

extern const perflab_module opencl_module;

perflab_status opencl_launch(perflab_case *c, struct chain work, const perflab_buffer *x);

#endif
