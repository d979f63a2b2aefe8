// Atomics whose old values are used. Each thread keeps to its own words, so the result does not depend on the order.
// fxc: cs_5_0 main

RWByteAddressBuffer words : register(u0);
RWStructuredBuffer<int> balances : register(u1);
globallycoherent RWStructuredBuffer<uint4> receipts : register(u2);

groupshared uint locks[16];

[numthreads(16, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint3 local : SV_GroupThreadID)
{
    uint address = id.x * 4;
    uint4 bitwise, ordered;
    int2 balance;
    words.InterlockedAdd(address, id.x, bitwise.x);
    words.InterlockedAnd(address, 0x00ffffff, bitwise.y);
    words.InterlockedOr(address, 0x100, bitwise.z);
    words.InterlockedXor(address, id.x << 4, bitwise.w);
    words.InterlockedMin(address, 0x8000u, ordered.x);
    words.InterlockedMax(address, 0x400u, ordered.y);
    words.InterlockedExchange(address, ordered.x, ordered.z);
    InterlockedMin(balances[id.x], 100, balance.x);
    InterlockedMax(balances[id.x], -100, balance.y);

    locks[local.x] = id.x & 1;
    GroupMemoryBarrier();
    InterlockedCompareExchange(locks[local.x], 0, id.x, ordered.w);
    DeviceMemoryBarrier();
    receipts[id.x] = bitwise ^ ordered ^ uint4(balance, locks[local.x], 0);
}
