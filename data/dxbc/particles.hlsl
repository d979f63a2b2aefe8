// A particle system on counted buffers: consume and append, a hidden counter, and raw draw arguments.
// fxc: cs_5_0 simulate simulate
// fxc: cs_5_0 spawn spawn

struct Particle {
    float3 position;
    float age;
    float3 velocity;
    uint size_and_spin; // two halves
};

cbuffer Step : register(b0) {
    float3 gravity;
    float seconds;
    uint particle_count;
    float lifetime;
};

ByteAddressBuffer emitters : register(t0); // a position and a speed each
ConsumeStructuredBuffer<Particle> previous : register(u0);
AppendStructuredBuffer<Particle> next : register(u1);
RWStructuredBuffer<Particle> pool : register(u2);
RWByteAddressBuffer draw_arguments : register(u3);

[numthreads(32, 1, 1)]
void simulate(uint3 id : SV_DispatchThreadID)
{
    if (id.x >= particle_count)
        return;
    Particle particle = previous.Consume();
    particle.velocity += gravity * seconds;
    particle.position += particle.velocity * seconds;
    particle.age += seconds;
    if (particle.position.y < 0)
        particle.velocity = reflect(particle.velocity, float3(0, 1, 0)) * 0.6;

    float size = f16tof32(particle.size_and_spin) * 0.99;
    particle.size_and_spin = (particle.size_and_spin & 0xffff0000) | f32tof16(size);
    if (particle.age < lifetime)
        next.Append(particle);
}

uint scramble(uint bits)
{
    bits = (bits ^ (bits >> 15)) * 0x2c1b3c6d;
    return reversebits(bits) + countbits(bits);
}

[numthreads(32, 1, 1)]
void spawn(uint3 id : SV_DispatchThreadID)
{
    uint emitter_bytes, capacity, stride;
    emitters.GetDimensions(emitter_bytes);
    pool.GetDimensions(capacity, stride);
    if (id.x == 0)
        draw_arguments.Store4(0, uint4(4, min(particle_count, capacity), 0, 0));
    if (id.x >= particle_count)
        return;

    float4 emitter = asfloat(emitters.Load4(id.x % max(emitter_bytes / 16, 1) * 16));
    int3 direction = (int3)(scramble(id.x) << uint3(0, 10, 20)) >> 22;
    Particle particle = {emitter.xyz, 0, direction / 512.0 * emitter.w, f32tof16(1.0)};
    pool[pool.IncrementCounter()] = particle;
}
