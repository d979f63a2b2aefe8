// A parallel sum: each group adds up 128 values in shared memory and writes one total.
// fxc: cs_5_0 main
// fxc: cs_4_0 main

#define GROUP_SIZE 64

cbuffer Reduction : register(b0) {
    uint value_count;
};

StructuredBuffer<float> values : register(t0);
RWStructuredBuffer<float> totals : register(u0);

groupshared float partial[GROUP_SIZE];

float value_at(uint index)
{
    return index < value_count ? values[index] : 0;
}

[numthreads(GROUP_SIZE, 1, 1)]
void main(uint3 group : SV_GroupID, uint thread : SV_GroupIndex)
{
    uint first = group.x * GROUP_SIZE * 2 + thread;
    partial[thread] = value_at(first) + value_at(first + GROUP_SIZE);
    GroupMemoryBarrierWithGroupSync();

    [loop] for (uint stride = GROUP_SIZE / 2; stride > 0; stride >>= 1) {
        if (thread < stride)
            partial[thread] += partial[thread + stride];
        GroupMemoryBarrierWithGroupSync();
    }
    if (thread == 0)
        totals[group.x] = partial[0];
}
