/* OpenCL's memory is known by handles, and the worker's by addresses. So each allocation reserves a
 * range of addresses with nothing behind it, and an address in that stands for a handle and an
 * offset. */
#include "worker/device/opencl/opencl_private.h"

#include "util/memory.h"
#include "util/number_text.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

struct view {
    cl_buffer_region region;
    cl_mem handle;
};

static struct allocation {
    char *start;
    size_t bytes;
    cl_mem handle;
    bool is_pinned; /* real memory of the host's, which the driver has mapped */
    struct view *views;
    size_t view_count;
} * allocations;
static size_t allocation_count;

static bool ok(cl_int status)
{
    return opencl_ok(status, "on the device");
}

static struct allocation *allocation_at(const void *address)
{
    for (size_t i = 0; i < allocation_count; i++)
        if ((uintptr_t)address - (uintptr_t)allocations[i].start < allocations[i].bytes)
            return &allocations[i];
    return NULL;
}

static size_t offset_in(const struct allocation *allocation, const void *address)
{
    return (size_t)((const char *)address - allocation->start);
}

static bool is_on_device(const struct allocation *allocation)
{
    return allocation && !allocation->is_pinned;
}

/* OpenCL does not say what other processes hold. */
uint64_t memory_free_bytes(void)
{
    uint64_t left = opencl.memory_bytes;
    for (size_t i = 0; i < allocation_count; i++)
        if (is_on_device(&allocations[i]))
            left -= allocations[i].bytes < left ? allocations[i].bytes : left;
    const uint64_t on_host = opencl.shares_host_memory ? device_cpu()->free_bytes() : UINT64_MAX;
    return left < on_host ? left : on_host;
}

static cl_mem create(size_t bytes, cl_mem_flags flags)
{
    if (bytes > opencl.largest_allocation) {
        device_fail(
            "a buffer of %zu bytes (%s), with its guard zones, is past the device's largest "
            "allocation of %llu (%s)",
            bytes, si_text((double)bytes, "B").text, (unsigned long long)opencl.largest_allocation,
            si_text((double)opencl.largest_allocation, "B").text);
        return NULL;
    }
    cl_int status = CL_SUCCESS;
    cl_mem handle =
        opencl.clCreateBuffer(opencl.context, CL_MEM_READ_WRITE | flags, bytes, NULL, &status);
    return opencl_ok(status, "allocating on the device") ? handle : NULL;
}

void *memory_allocate(size_t bytes)
{
    cl_mem handle = create(bytes, 0);
    if (!handle)
        return NULL;
    void *start = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) {
        device_fail("cannot reserve %zu bytes of addresses: %s", bytes, strerror(errno));
        opencl.clReleaseMemObject(handle);
        return NULL;
    }
    *APPEND(allocations, allocation_count) =
        (struct allocation){.start = start, .bytes = bytes, .handle = handle};
    /* A driver finds the memory only on first use, and may leave anything in it. */
    if (memory_fill(start, 0, bytes) && memory_wait())
        return start;
    memory_release(start, bytes);
    return NULL;
}

void *memory_allocate_pinned(size_t bytes)
{
    cl_mem handle = create(bytes, CL_MEM_ALLOC_HOST_PTR);
    if (!handle)
        return NULL;
    cl_int status = CL_SUCCESS;
    void *start =
        opencl.clEnqueueMapBuffer(opencl.queue, handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                  bytes, 0, NULL, NULL, &status);
    if (!opencl_ok(status, "pinning memory")) {
        opencl.clReleaseMemObject(handle);
        return NULL;
    }
    *APPEND(allocations, allocation_count) =
        (struct allocation){.start = start, .bytes = bytes, .handle = handle, .is_pinned = true};
    return start;
}

static void forget(struct allocation *allocation)
{
    opencl.clFinish(opencl.queue);
    for (size_t i = 0; i < allocation->view_count; i++)
        opencl.clReleaseMemObject(allocation->views[i].handle);
    free(allocation->views);
    opencl.clReleaseMemObject(allocation->handle);
    *allocation = allocations[--allocation_count];
}

void memory_release(void *memory, size_t bytes)
{
    forget(allocation_at(memory));
    munmap(memory, bytes);
}

void memory_release_pinned(void *memory)
{
    struct allocation *allocation = allocation_at(memory);
    opencl.clEnqueueUnmapMemObject(opencl.queue, allocation->handle, memory, 0, NULL, NULL);
    forget(allocation);
}

bool memory_fill(void *memory, int byte, size_t bytes)
{
    if (!bytes)
        return true;
    const struct allocation *allocation = allocation_at(memory);
    const size_t offset = offset_in(allocation, memory);
    unsigned char pattern[16];
    memset(pattern, byte, sizeof pattern);
    /* Some drivers store one pattern at a time. */
    size_t width = sizeof pattern;
    while ((offset | bytes) % width)
        width /= 2;
    return ok(opencl.clEnqueueFillBuffer(opencl.queue, allocation->handle, pattern, width, offset,
                                         bytes, 0, NULL, NULL));
}

/* Pageable memory may be freed as soon as this returns, so a copy of that is waited for. */
bool memory_copy(void *to, const void *from, size_t bytes)
{
    if (!bytes)
        return true;
    const struct allocation *target = allocation_at(to), *source = allocation_at(from);
    if (is_on_device(target) && is_on_device(source))
        return ok(opencl.clEnqueueCopyBuffer(opencl.queue, source->handle, target->handle,
                                             offset_in(source, from), offset_in(target, to), bytes,
                                             0, NULL, NULL));
    if (is_on_device(target))
        return ok(opencl.clEnqueueWriteBuffer(opencl.queue, target->handle, !source,
                                              offset_in(target, to), bytes, from, 0, NULL, NULL));
    return ok(opencl.clEnqueueReadBuffer(opencl.queue, source->handle, !target,
                                         offset_in(source, from), bytes, to, 0, NULL, NULL));
}

/* What was accepted into the queue can fail only as it runs. */
bool memory_wait(void)
{
    const cl_int status = opencl.clFinish(opencl.queue);
    if (status != CL_SUCCESS && status != CL_MEM_OBJECT_ALLOCATION_FAILURE &&
        status != CL_OUT_OF_HOST_MEMORY)
        device_note_fault();
    return ok(status);
}

bool memory_find_view(const void *address, size_t most_bytes, void **handle)
{
    struct allocation *allocation = allocation_at(address);
    if (!is_on_device(allocation))
        return device_fail("an address is not that of a buffer or of scratch on the device");
    const size_t offset = offset_in(allocation, address), left = allocation->bytes - offset;
    const cl_buffer_region region = {offset, left < most_bytes ? left : most_bytes};
    *handle = region.size == allocation->bytes ? allocation->handle : NULL;
    for (size_t i = 0; i < allocation->view_count; i++)
        if (allocation->views[i].region.origin == offset &&
            allocation->views[i].region.size == region.size)
            *handle = allocation->views[i].handle;
    if (*handle)
        return true;
    if (opencl.alignment && offset % opencl.alignment)
        return device_fail("an address within a buffer must be a multiple of %llu bytes from its "
                           "start on this device; pass an index instead",
                           (unsigned long long)opencl.alignment);
    cl_int status = CL_SUCCESS;
    *handle = opencl.clCreateSubBuffer(allocation->handle, CL_MEM_READ_WRITE,
                                       CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    if (status == CL_SUCCESS)
        *APPEND(allocation->views, allocation->view_count) = (struct view){region, *handle};
    return ok(status);
}

bool memory_find_handle(const void *address, void **handle)
{
    return memory_find_view(address, SIZE_MAX, handle);
}
