/* Sums bf16 numbers in f32, in two steps, since OpenCL 1.2 cannot add floats atomically. */

static float sum_over_group(float own, __local float *parts)
{
    const size_t item = get_local_id(0);
    parts[item] = own;
    for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < step)
            parts[item] += parts[item + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return parts[0];
}

__kernel void sum_tiles(ulong n, __global const ushort *x, __global float *sums,
                        __local float *parts)
{
    float own = 0;
    for (int i = 0; i < EACH; i++) {
        const ulong at = (get_group_id(0) * EACH + i) * get_local_size(0) + get_local_id(0);
        own += at < n ? as_float((uint)x[at] << 16) : 0;
    }
    own = sum_over_group(own, parts);
    if (get_local_id(0) == 0)
        sums[get_group_id(0)] = own;
}

__kernel void sum_sums(ulong count, __global const float *sums, __global float *total,
                       __local float *parts)
{
    float own = 0;
    for (ulong i = get_local_id(0); i < count; i += get_local_size(0))
        own += sums[i];
    own = sum_over_group(own, parts);
    if (get_local_id(0) == 0)
        *total = own;
}
