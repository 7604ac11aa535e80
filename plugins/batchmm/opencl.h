/* gpu/opencl: register tiles, read straight from memory through whatever caches a device has. */
#ifndef BATCHMM_OPENCL_H
#define BATCHMM_OPENCL_H

#include <perflab/plugin.h>

extern const perflab_module opencl_module;

perflab_status opencl_draw(perflab_case *c);
perflab_status opencl_run(perflab_case *c);

#endif
