// Constant and structured buffers whose packing WGSL and SPIR-V cannot copy: vectors at odd offsets, scalars in the
// last register of an array, matrix or struct, both matrix orders, packoffset, and names that are not identifiers.
// fxc: cs_5_0 main

struct Lamp {
    float3 color;
    uint kind;
    float2 cone[2];
    float reach;
};

struct Record {
    float weight;
    float3 position;
    int2 cell;
    float3 corners[2];
    float2x2 spin;
    uint flags;
};

float gain;
float3 bias;

cbuffer Scene : register(b1) {
    float lead;
    float2 straddling;
    int count;
    float weights[3];
    float3 behind_array;
    column_major float3x3 by_columns;
    float behind_matrix;
    row_major float3x4 by_rows;
    Lamp sun;
    float behind_struct;
    Lamp lamps[2];
    bool let;
    uint2 loop_;
};

cbuffer Placed : register(b2) {
    float4 late : packoffset(c3);
    float2 early : packoffset(c0.z);
    uint which : packoffset(c1.y);
};

StructuredBuffer<Record> records : register(t0);
StructuredBuffer<float3> points : register(t1);
RWStructuredBuffer<Record> results : register(u0);

[numthreads(8, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    Record record = records[id];
    Lamp lamp = lamps[id & 1];
    record.weight += gain * lead + weights[id] + behind_matrix + behind_struct + lamp.reach + sun.reach;
    record.position = mul(by_columns, record.position) + mul(by_rows, late) + behind_array + bias + points[id];
    record.cell += count + (let ? loop_ : sun.kind + lamp.kind);
    record.spin[0] += straddling + early + lamp.cone[1] + sun.cone[id & 1];
    record.corners[0] = records[id + 1].corners[(id + which) & 1] * lamp.color * sun.color;
    results[id] = record;
    results[id].corners[id & 1].y = by_columns[1][2];
}
