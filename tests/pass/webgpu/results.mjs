// results.mjs [DRIVER...] [--only NAME]: what stands in for the features that WebGPU lacks gives Direct3D's results.
// The judge is the executor on the shader as it is, or lavapipe where it takes a rasterizer.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { runOnDrivers } from '../../gpu/checks.mjs';
import { assemble, openDriver, reflect, translate } from '../../gpu/driver.mjs';
import { asFloats, encodeTexels, floatBits, mipExtent, range, wordsOf } from '../../gpu/words.mjs';
import { dxbcLift } from '../../support/judges.mjs';

const executor = await openDriver('executor');
const lavapipe = await openDriver('lavapipe');

/** Compares every result: word for word, or as floats within `tolerance`. */
async function agree(driver, request, flags = '', tolerance = 0, judge = executor) {
  const expected = (await judge.run({ ...request, link: judge === lavapipe })).after;
  const actual = (await driver.run({ ...request, flags: flags.split(' ').filter(Boolean) })).after;
  const all = ({ subresources, counter }) => [
    ...subresources.flatMap((words) => [...(tolerance ? asFloats(words) : words)]),
    counter ?? 0,
  ];
  for (const [slot, result] of Object.entries(actual)) {
    const [found, wanted] = [all(result), all(expected[slot])];
    const at = wanted.findIndex((value, i) => !(Math.abs(found[i] - value) <= tolerance));
    assert.equal(at, -1, `${slot}[${at}] is ${found[at]}, not ${wanted[at]}: ${flags} ${JSON.stringify(request.bind?.s0)}`);
  }
  assert(new Set(Object.values(actual).flatMap(all)).size > 1, 'the results show nothing');
}

/** A texture whose every channel of every texel has another value below 1, or below `scale`. */
function texture(shape, { format = 'R32G32B32A32_FLOAT', scale = 1, seed = 0 } = {}) {
  const { layers = 1, mips = 1 } = shape;
  const next = () => (((seed = (seed * 37 + 11) % 251) + 0.5) / 256) * scale;
  const count = (index) => mipExtent(shape, index % mips).reduce((product, extent) => product * extent);
  const texels = (index) => range(count(index)).map(() => range(4).map(next));
  return { ...shape, format, data: range(layers * mips).map((index) => encodeTexels(texels(index), format)) };
}

// ---- Doubles ----

async function doubles(driver) {
  const operations = [
    ...['dadd', 'dmul', 'ddiv', 'dmin', 'dmax'].map((name) => `${name} r2.xy, r0.xyxy, r0.zwzw`),
    ...['deq', 'dne', 'dlt', 'dge'].map((name) => `${name} r2.xy, r0.xyzw, r0.zwxy`),
    ...['dtof', 'dtoi', 'dtou'].map((name) => `${name} r2.xy, r0.xyzw`),
    ...['ftod', 'itod', 'utod'].map((name) => `${name} r2.xy, r0.yyyy`),
    'dfma r2.xy, r0.xyxy, r0.zwzw, -r1.xyxy',
    'drcp r2.xy, |r0.zwzw|',
    'dadd_sat r2.xy, r0.xyxy, r1.xyxy',
  ];
  const shader = assemble(`cs_5_0
    dcl_resource_structured t0, 24
    dcl_uav_structured u0, ${8 * operations.length}
    dcl_input vThreadID.x
    dcl_temps 3
    dcl_thread_group 64, 1, 1
    ld_structured r0.xyzw, vThreadID.x, l(0), t0.xyzw
    ld_structured r1.xy, vThreadID.x, l(16), t0.xyxx
    ${operations.map((line, i) => `${line}\nstore_structured u0.xy, vThreadID.x, l(${8 * i}), r2.xyxx`).join('\n')}
    ret`);
  const sizes = [0, 5e-324, 3e-310, 2 ** -1022, 1e-160, 2 ** -126, 0.1, 1 / 3, 1, 1 + 2 ** -52, 2 ** 31, 4294967295.5];
  const values = [...sizes, 3.5e38, Number.MAX_VALUE, Infinity, NaN].flatMap((size) => [size, -size]);
  const operands = values.flatMap((a) => values.flatMap((b) => [a * b, a + b].map((c) => [a, b, c])));
  const bind = {
    t0: { stride: 24, data: [wordsOf(Float64Array.from(operands.flat()))] },
    u0: { stride: 8 * operations.length, elements: operands.length },
  };
  await agree(driver, { shader, bind, dispatch: [operands.length / 64, 1, 1] });
}

// ---- Ranges ----

function assertRefused(shader, message, ...flags) {
  const { status, stdout, stderr } = spawnSync(dxbcLift, [shader, '--wgsl', ...flags], { encoding: 'utf8' });
  assert.deepEqual([status, stdout], [1, '']);
  assert.match(stderr, message);
}

/** Each pixel of a quad names another texture and sampler, at coordinates that are computed. */
async function indicesThatSplitQuads(driver) {
  const shader = assemble(`ps_5_1
    dcl_sampler S0[2:3], mode_default, space=0
    dcl_sampler S1[4:4], mode_comparison, space=0
    dcl_resource_texture2d (float,float,float,float) T0[1:3], space=0
    dcl_resource_texture2d (float,float,float,float) T1[4:*], space=0
    dcl_input_ps_siv linear noperspective v0.xy, position
    dcl_output o0.xyzw
    dcl_output o1.xyzw
    dcl_output o2.xy
    dcl_temps 2
    ftou r0.xy, v0.xyxx
    and r0.xy, r0.xyxx, l(1, 1, 0, 0)
    iadd r0.z, r0.x, r0.y
    mad r1.xy, v0.xyxx, l(0.25, 0.25, 0, 0), l(0.01, 0.01, 0, 0)
    sample o0.xyzw, r1.xyxx, T0[r0.z + 1].xyzw {nonuniform}, S0[r0.x + 2] {nonuniform}
    sample_b o1.xyzw, r1.xyxx, T0[r0.z + 1].xyzw {nonuniform}, S0[2], l(1.0)
    sample_c o2.x, r1.xyxx, T1[r0.z + 4].xxxx {nonuniform}, S1[4], l(0.5)
    lod o2.y, r1.xyxx, T0[r0.z + 1].yyyy {nonuniform}, S0[2]
    ret`);
  const shape = { width: 8, height: 8, mips: 4 };
  const bind = { s2: { address: 'WRAP' }, s3: { address: 'MIRROR' }, s4: { comparison: 'LESS' } };
  for (const seed of range(6)) bind[`t${1 + seed}`] = texture(shape, { seed, format: seed < 3 ? undefined : 'R32_FLOAT' });
  const targets = ['R32G32B32A32_FLOAT', 'R32G32B32A32_FLOAT', 'R32G32_FLOAT'];
  await agree(driver, { shader, bind, size: [8, 8], targets }, '', 1e-3);
}

const counting = assemble(`cs_5_1
  dcl_uav_structured U0[2:*], 4, space=0
  dcl_input vThreadID.x
  dcl_temps 1
  dcl_thread_group 4, 1, 1
  mov r0.x, vThreadID.x
  imm_atomic_alloc r0.y, U0[r0.x + 2] {nonuniform}
  sync_uglobal_t
  store_structured U0[r0.x + 2].x {nonuniform}, r0.y, l(0), r0.x
  ret`);

/** The fourth thread names an element past the cap, so it does nothing. */
async function cappedRange(driver) {
  const bind = Object.fromEntries(range(3).map((i) => [`u${2 + i}`, { elements: 4, counter: 3 - i }]));
  for (const cap of ['--descriptors u2=3', '--unbounded 3']) {
    const flags = `${cap} --bind u2=1,10 --counter u2=1,20`.split(' ');
    const { after } = await driver.run({ shader: counting, bind, flags });
    const results = range(3).map((i) => [...after[`u${2 + i}`].words, after[`u${2 + i}`].counter]);
    assert.deepEqual(results, [[0, 0, 0, 0, 4], [0, 0, 1, 0, 3], [0, 2, 0, 0, 2]]);
    const places = translate(counting, 'wgsl', flags).bindings.map(({ slot, set, binding }) => `${slot} ${set},${binding}`);
    assert.deepEqual(places, ['u2 1,10', 'u2 1,20', 'u3 1,11', 'u3 1,21', 'u4 1,12', 'u4 1,22']);
  }
  assert.deepEqual(reflect(counting, ['--unbounded=8']).wgsl.limits, [{ name: 'maxStorageBuffersPerShaderStage', needed: 16, guaranteed: 8 }]);
}

/** Each of 10 threads copies the first word of one buffer. `index` is code that may change r0.x, at first its number. */
const copying = (last, index) => assemble(`cs_5_1
  dcl_constantbuffer CB0[0:0][1], immediateIndexed, space=0
  dcl_constantbuffer CB1[4:${last}][1], immediateIndexed, space=3
  dcl_uav_structured U0[0:0], 4, space=0
  dcl_input vThreadID.x
  dcl_input vThreadIDInGroup.x
  dcl_temps 1
  dcl_thread_group 10, 1, 1
  mov r0.x, vThreadID.x
  ${index}
  store_structured U0[0].x, vThreadID.x, l(0), CB1[r0.x + 4][0].x {nonuniform}
  ret`);

/** Direct3D reads the register that the index names, however far into the range that is. */
async function longRanges(driver) {
  const words = range(10).map((i) => 100 + i);
  const buffers = [...range(10), 700].map((i) => [`b${4 + i}:space3`, { data: [Uint32Array.of(100 + i, 0, 0, 0)] }]);
  const bind = { ...Object.fromEntries(buffers), u0: { elements: 10 } };
  const copied = async (shader, ...flags) => [...(await driver.run({ shader, bind, flags })).after.u0.words];
  for (const last of ['*', 1000]) {
    for (const bounded of ['mov r0.x, vThreadIDInGroup.x', 'umin r0.x, r0.x, l(9)'])
      assert.deepEqual(await copied(copying(last, bounded)), words);
    assert.deepEqual(await copied(copying(last, 'mov r0.x, l(700)')), words.map(() => 800));

    const [open, chosen] = ['', 'mov r0.x, CB0[0][0].x'].map((index) => copying(last, index));
    for (const shader of [open, chosen, copying(last, 'umin r0.x, r0.x, l(128)')]) {
      assertRefused(shader, /b4:space3 is too long.*--descriptors b4:space3=N or --unbounded N.*--specialize/);
      assert.equal(reflect(shader).spirv.error, undefined);
    }
    for (const count of ['--descriptors=b4:space3=10', '--unbounded=10']) assert.deepEqual(await copied(open, count), words);
    assert.deepEqual(await copied(chosen, '--specialize=cb0[0].x=9'), words.map(() => 109));
    assertRefused(chosen, /--unbounded N\n/, '--specialize=cb0[0].x=9', '--keep-layout');
  }
  assert.equal(translate(copying('*', 'and r0.x, r0.x, l(127)'), 'wgsl').bindings.length, 128 + 1);
}

/** The layout is that of the shader before it was specialised, and a heap is no longer than an unbounded range. */
async function keptRange(driver) {
  const shader = assemble(`ps_5_1
    dcl_constantbuffer CB0[0:0][1], immediateIndexed, space=0
    dcl_constantbuffer CB1[1:1000][1], immediateIndexed, space=0
    dcl_output o0.xyzw
    dcl_temps 1
    mov r0.x, CB0[0][0].x
    mov o0.xyzw, CB1[r0.x + 1][0].xyzw
    ret`);
  const bind = { b0: { data: [Uint32Array.of(2, 0, 0, 0)] }, b3: { data: [floatBits([1, 2, 3, 4])] } };
  const slots = (flags) => translate(shader, 'wgsl', flags.split(' ')).bindings.map(({ slot }) => slot);
  for (const [flags, expected] of [
    ['--unbounded 3', ['b0', 'b1', 'b2', 'b3']],
    ['--unbounded 3 --specialize cb0[0].x=2', ['b3']],
    ['--unbounded 3 --specialize cb0[0].x=2 --keep-layout', ['b0', 'b1', 'b2', 'b3']],
  ]) {
    await agree(driver, { shader, bind }, flags);
    assert.deepEqual(slots(flags), expected);
  }
}

// ---- Textures in buffers ----

const shapes = {
  '1d': { width: 3 },
  '1darray': { width: 3, layers: 2 },
  '2d': { width: 3, height: 2 },
  '2darray': { width: 3, height: 2, layers: 3 },
  '3d': { width: 2, height: 3, depth: 2 },
};

/** A thread for each texel of a cube of 4, most of which lie outside. */
async function atomics(driver) {
  for (const [name, shape] of Object.entries(shapes)) {
    const shader = assemble(`cs_5_0
      dcl_uav_typed_texture${name} (sint,sint,sint,sint) u0
      dcl_uav_structured u1, 16
      dcl_input vThreadID.xyz
      dcl_input vThreadIDInGroupFlattened
      dcl_temps 2
      dcl_thread_group 4, ${name === '1d' ? 1 : 4}, ${/2darray|3d/.test(name) ? 4 : 1}
      iadd r0.x, vThreadIDInGroupFlattened.x, l(-70)
      atomic_iadd u0, vThreadID.xyzz, r0.x
      atomic_imax u0, vThreadID.xyzz, l(-20)
      resinfo_uint r1.xyz, l(0), u0.xyzw
      ld_uav_typed r1.w, vThreadID.xyzz, u0.xxxx
      store_structured u1.xyzw, vThreadIDInGroupFlattened.x, l(0), r1.xyzw
      ret`);
    const bind = { u0: texture(shape, { format: 'R32_SINT', scale: 100 }), u1: { stride: 16, elements: 64 } };
    await agree(driver, { shader, bind });
  }
}

const blending = assemble(`cs_5_0
  dcl_resource_texture2d (float,float,float,float) t0
  dcl_uav_typed_texture2d (float,float,float,float) u0
  dcl_input vThreadID.xyz
  dcl_temps 2
  dcl_thread_group 4, 4, 1
  ld r0.xyzw, vThreadID.xyzz, t0.xyzw
  ld_uav_typed r1.xyzw, vThreadID.xyyy, u0.yxwz
  max r0.xyzw, r0.xyzw, r1.xyzw
  store_uav_typed u0.xyzw, vThreadID.xyyy, r0.xyzw
  ret`);

async function formatsThatNoStorageTextureHas(driver) {
  const shape = { width: 3, height: 3 };
  for (const [format, more] of [
    ['R16G16_FLOAT', ''],
    ['R16G16B16A16_FLOAT', '--lacks texture-formats-tier2'],
    ['R32_FLOAT', '--as-buffer u0 --as-buffer t0'],
  ]) {
    const flags = `--format u0=${format} ${more}`;
    const bind = { t0: texture({ width: 2, height: 3 }), u0: texture(shape, { format, seed: 5 }) };
    await agree(driver, { shader: blending, bind }, flags);
    assert.equal(translate(blending, 'wgsl', flags.trim().split(' ')).bindings.at(-2).textureShape, 'texture2d');
  }
}

async function packedFormats(driver) {
  const shader = assemble(`cs_5_0
    dcl_resource_buffer (float,float,float,float) t0
    dcl_uav_typed_buffer (float,float,float,float) u0
    dcl_uav_structured u1, 16
    dcl_input vThreadID.x
    dcl_temps 1
    dcl_thread_group 4, 1, 1
    ld r0.xyzw, vThreadID.xxxx, t0.xyzw
    store_structured u1.xyzw, vThreadID.x, l(0), r0.xyzw
    store_uav_typed u0.xyzw, vThreadID.xxxx, r0.xyzw
    ret`);
  const words = Uint32Array.of(0x1234f800, 0xabcd001f);
  for (const [format, first] of [
    ['B5G6R5_UNORM', [1, 0, 0, 1]],
    ['B5G5R5A1_UNORM', [30 / 31, 0, 0, 1]],
    ['B4G4R4A4_UNORM', [8 / 15, 0, 0, 1]],
    ['A8_UNORM', [0, 0, 0, 0, 0, 0, 0, 248 / 255]],
  ]) {
    const bind = { t0: { format, stride: 4, data: [words] }, u0: { format, stride: 4, elements: 2 }, u1: { elements: 16 } };
    const { after } = await driver.run({ shader, bind, flags: ['--format', `t0=${format}`, '--format', `u0=${format}`] });
    first.forEach((value, i) => assert(Math.abs(asFloats(after.u1.words)[i] - value) < 1e-6, `${format}, value ${i}`));
    assert.deepEqual([...after.u0.words], [words[0], format === 'A8_UNORM' ? 0 : words[1]]);
  }
}

// ---- Multisampled arrays ----

async function multisampledArray(driver) {
  const shader = assemble(`cs_5_0
    dcl_resource_texture2dmsarray(0) (uint,uint,uint,uint) t0
    dcl_uav_structured u0, 16
    dcl_input vThreadID.x
    dcl_temps 2
    dcl_thread_group 4, 1, 1
    mov r0.xy, l(1, 0, 0, 0)
    mov r0.z, vThreadID.x
    ldms r1.x, r0.xyzz, t0.xyzw, l(3)
    resinfo_uint r1.yz, l(0), t0.xxzx
    sampleinfo_uint r1.w, t0.x
    store_structured u0.xyzw, vThreadID.x, l(0), r1.xyzw
    ret`);
  const layerClears = [7, 8, 9].map((value) => [value, 0, 0, 0]);
  const bind = { t0: { format: 'R8G8B8A8_UINT', width: 2, samples: 4, layerClears }, u0: { elements: 16 } };
  const { after } = await driver.run({ shader, bind, flags: ['--layers', 't0=3'] });
  assert.deepEqual([...after.u0.words], [7, 8, 9, 0].flatMap((value) => [value, 2, 3, 4]));
}

/** Without --layers, each layer that the code may name is bound, or the shader is refused. */
async function layersThatTheCodeShows(driver) {
  const loading = (code) => assemble(`cs_5_0
    dcl_resource_texture2dmsarray(0) (uint,uint,uint,uint) t2
    dcl_uav_structured u0, 4
    dcl_input vThreadID.x
    dcl_temps 1
    dcl_thread_group 4, 1, 1
    mov r0.xyzw, l(0, 0, 0, 0)
    ${code}
    ldms r0.x, r0.xyzz, t2.xyzw, l(0)
    iadd r0.x, r0.x, r0.w
    store_structured u0.x, vThreadID.x, l(0), r0.x
    ret`);
  const layerClears = [6, 7, 8, 9].map((value) => [value, 0, 0, 0]);
  const bind = { t2: { format: 'R8G8B8A8_UINT', width: 20, samples: 4, layerClears }, u0: { elements: 4 } };
  for (const [code, expected] of [
    ['and r0.z, vThreadID.x, l(3)', [6, 7, 8, 9]],
    ['mov r0.z, l(2)', [8, 8, 8, 8]],
    ['resinfo_uint r0.w, l(0), t2.xxxx', [26, 26, 26, 26]],
  ]) {
    assert.deepEqual([...(await driver.run({ shader: loading(code), bind })).after.u0.words], expected);
  }
  for (const code of ['mov r0.z, vThreadID.x', 'resinfo_uint r0.w, l(0), t2.zzzz'])
    assertRefused(loading(code), /how many layers t2 has.*--layers t2=N/);
}

// ---- Cull distances ----

/** Triangles side by side, with every mix of signs of two distances. Pixel centres lie on their left edges. */
async function cullDistances(driver) {
  const varyings = `// SV_Position 0 xyzw 0 POS float xyzw\n// SV_ClipDistance 0 x 1 CLIPDST float x
// SV_CullDistance 0 yz 1 CULLDST float yz\n`;
  const outputs = `dcl_output_siv o0.xyzw, position
    dcl_output_siv o1.x, clip_distance
    dcl_output_siv o1.yz, cull_distance`;
  const vertex = assemble(`// Input signature:\n// AT 0 xyzw 0 NONE float xyzw\n// Output signature:\n${varyings}
    vs_5_0
    dcl_input v0.xyzw
    ${outputs}
    mov o0.xy, v0.xyxx
    mov o0.zw, l(0, 0, 0.5, 1.0)
    mov o1.x, l(1.0)
    mov o1.yz, v0.zzwz
    ret`);
  const pixel = assemble(`// Input signature:\n${varyings}// Output signature:\n// SV_Target 0 xyzw 0 TARGET float xyzw
    ps_5_0
    dcl_input_ps_siv linear v1.yz, cull_distance
    dcl_output o0.xyzw
    mov o0.xyzw, v1.yzyz
    ret`);
  const corners = [[0.5, 0], [8, 4], [0.5, 8]];
  const AT0 = range(64).flatMap((n) =>
    corners.map(([x, y], i) => [(n % 8) / 4 + x / 32 - 1, (n >> 3) / 4 + y / 32 - 1, (n >> i) & 1 ? -1 : 0, (n >> (3 + i)) & 1 ? -3 : 2]),
  );
  const request = { shader: [vertex, pixel], vertices: { AT0 }, draw: { count: AT0.length }, size: [64, 64], clear: [9, 9, 9, 9] };
  await agree(driver, { ...request, link: true }, '', 1e-3, lavapipe);

  const geometry = assemble(`// Input signature:\n${varyings}// Output signature:\n${varyings}
    gs_4_0
    dcl_input_siv v[3][0].xyzw, position
    dcl_input v[3][1].x
    dcl_input v[3][1].yz
    dcl_inputprimitive triangle
    dcl_outputtopology trianglestrip
    ${outputs}
    dcl_maxout 3
    ${range(3).map((i) => `mov o0, v[${i}][0]\nmov o1.x, v[${i}][1].x\nmov o1.yz, v[${i}][1].zzyy\nemit`).join('\n')}
    ret`);
  await agree(driver, { ...request, shader: [vertex, geometry, pixel], link: true }, '', 1e-3, lavapipe);

  const kept = AT0.filter((_, i) => Math.floor(i / 3) % 8 < 7).slice(0, 7 * 7 * 3);
  await agree(driver, { ...request, vertices: { AT0: kept }, draw: { count: kept.length } }, '', 1e-3, lavapipe);
}

// ---- Samplers ----

/** The coordinates run from -0.6 to 1.4, at about half a texel of 4 to the pixel. */
const sampling = (name, mode, lines) =>
  assemble(`ps_5_0
    dcl_sampler s0, mode_${mode}
    dcl_resource_texture${name} (float,float,float,float) t0
    dcl_input_ps_siv linear noperspective v0.xy, position
    ${lines.map((_, i) => `dcl_output o${i}.xyzw`).join('\n')}
    dcl_temps 2
    mad r0.xyz, v0.xyxx, l(0.125, 0.125, 0.09375, 0), l(-0.609375, -0.578125, -0.21875, 0)
    ftoi r1.xy, v0.yxyy
    ${lines.map((line, i) => line.replace(' ', ` o${i}.xyzw, r0.xyzz, `)).join('\n')}
    ret`);

const border = [0.5, 0.25, 2, -1];
const samplers = ['BORDER', 'MIRROR_ONCE', 'WRAP'].flatMap((address) =>
  ['MIN_MAG_MIP_POINT', 'MIN_MAG_LINEAR_MIP_POINT'].map((filter) => ({ address, filter, border })),
);

async function withSamplers(driver, shader, t0, flags, list = samplers) {
  for (const s0 of list) await agree(driver, { shader, bind: { t0, s0 }, size: [16, 16] }, flags, 0.02);
}

async function borders(driver) {
  const plain = ['sample t0.xyzw, s0', 'sample_l t0.xyzw, s0, l(1.0)'];
  const planar = [...plain, 'sample_aoffimmi(1,-2,0) t0.xyzw, s0', 'gather4_aoffimmi(-1,1,0) t0.xyzw, s0.z'];
  for (const [name, lines, shape] of [
    ['1d', plain, {}],
    ['2darray', planar, { height: 4, layers: 2 }],
    ['2d', ['gather4_po r1.xyxx, t0.xyzw, s0.y', 'sample_d t0.xyzw, s0, l(0.5, 0, 0, 0), l(0, 0.5, 0, 0)'], { height: 4 }],
    ['3d', plain, { height: 4, depth: 2 }],
  ]) {
    await withSamplers(driver, sampling(name, 'default', lines), texture({ width: 4, mips: 2, ...shape }), '--border s0');
  }
}

async function comparisons(driver) {
  const lines = ['sample_c t0.xxxx, s0, l(0.5)', 'sample_c_lz_aoffimmi(1,0,0) t0.xxxx, s0, l(0.4)', 'gather4_c t0.xyzw, s0.x, l(0.6)'];
  const shader = sampling('2d', 'comparison', lines);
  const t0 = texture({ width: 4, height: 4 }, { format: 'R32_FLOAT' });
  const list = samplers.map((sampler, i) => ({ ...sampler, comparison: i % 2 ? 'LESS_EQUAL' : 'GREATER' }));
  for (const flags of ['--border s0', '--border s0 --not-depth t0']) await withSamplers(driver, shader, t0, flags, list);
}

/** Far outside the texture, against a white border: a UNORM format makes 1.2 equal to 1, and a float one does not. */
async function referenceTakesTheRange(driver) {
  const shader = assemble(`ps_5_0
    dcl_sampler s0, mode_comparison
    dcl_resource_texture2d (float,float,float,float) t0
    dcl_output o0.xyzw
    sample_c_lz o0.x, l(3.0, 3.0, 0, 0), t0.xxxx, s0, l(1.2)
    gather4_c o0.yzw, l(3.0, 3.0, 0, 0), t0.xyzw, s0.x, l(1.2)
    ret`);
  const s0 = { ...samplers[1], border: [1, 1, 1, 1], comparison: 'LESS_EQUAL' };
  const t0 = texture({ width: 4, height: 4 }, { format: 'R32_FLOAT' });
  for (const [flags, lit] of [
    ['', 1],
    ['--format t0=R32_FLOAT', 0],
    ['--not-depth t0', 0],
    ['--not-depth t0 --format t0=R16_UNORM', 1],
    ['--not-depth t0 --format t0=R16_SNORM', 1],
  ]) {
    const { after } = await driver.run({ shader, bind: { s0, t0 }, flags: `--border s0 ${flags}`.trim().split(' ') });
    assert.deepEqual(after.o0.words, floatBits([lit, lit, lit, lit]), flags);
  }
}

async function bias(driver) {
  const lines = ['sample t0.xyzw, s0', 'sample_b t0.xyzw, s0, l(-1.0)', 'sample_l t0.xyzw, s0, l(1.0)', 'lod t0.xyxy, s0'];
  const shader = sampling('2d', 'default', [...lines.slice(1), 'sample_d t0.xyzw, s0, l(0.125, 0, 0, 0), l(0, 0.125, 0, 0)']);
  const t0 = texture({ width: 16, height: 16, mips: 5 });
  await withSamplers(driver, shader, t0, '--lod-bias s0', [{ lod_bias: 2 }, { lod_bias: -1 }, { lod_bias: 3, max_lod: 2 }]);
  await withSamplers(driver, sampling('2d', 'default', lines), t0, '--lod-bias s0 --border s0', [{ ...samplers[1], lod_bias: 1 }]);
}

// ---- What cannot be had ----

async function approximations(driver) {
  const flagged = (source, instruction) =>
    assemble(`ps_5_0\n${source}\ndcl_output o0.xyzw\nmov o0.xyzw, l(1.0, 2.0, 3.0, 4.0)\n${instruction}\nret`);
  for (const [shader, feature, colour] of [
    [flagged('dcl_uav_raw_rov u1', 'store_raw u1.x, l(0), l(1)'), 'rasterizer-ordered views', [1, 2, 3, 4]],
    [flagged('dcl_output oStencilRef', 'mov oStencilRef, l(1)'), 'stencil reference', [1, 2, 3, 4]],
    [flagged('dcl_input vInnerCoverage', 'utof o0.w, vInnerCoverage.x'), 'inner coverage', [1, 2, 3, 1]],
  ]) {
    const run = (...flags) => spawnSync(dxbcLift, [shader, '--wgsl', ...flags], { encoding: 'utf8' });
    assert.match(run().stderr, new RegExp(`note: WGSL has no ${feature}`));
    const { status, stdout, stderr } = run('--strict');
    assert.deepEqual([status, stdout, stderr.includes(feature)], [1, '', true]);
    const { after } = await driver.run({ shader });
    assert.deepEqual(after.o0.words, floatBits(colour));
  }
}

async function omissions() {
  const vertex = (source, instruction) =>
    assemble(`vs_5_0\n${source}\ndcl_output_siv o0.xyzw, position\nmov o0.xyzw, l(0, 0, 0, 1.0)\n${instruction}\nret`);
  const viewport = 'dcl_input_ps_siv constant v0.x, viewport_array_index';
  for (const [shader, feature] of [
    [vertex('dcl_uav_raw u1', 'store_raw u1.x, l(0), l(1)'), /UAV/],
    [vertex('dcl_output_siv o1.x, rendertarget_array_index', 'mov o1.x, l(1)'), /SV_RenderTargetArrayIndex/],
    [assemble(`ps_5_0\n${viewport}\ndcl_output o0.x\nutof o0.x, v0.x\nret`), /SV_ViewportArrayIndex/],
  ]) {
    const run = (...flags) => spawnSync(dxbcLift, [shader, '--wgsl', ...flags], { encoding: 'utf8' });
    assert.deepEqual([run().status, run('--strict').status], [0, 1]);
    for (const { stderr } of [run(), run('--strict')]) assert.match(stderr, feature);
  }
}

async function pushConstantsStayUniform(driver) {
  const shader = assemble('ps_5_0\ndcl_constantbuffer cb0[1], immediateIndexed\ndcl_output o0.xyzw\nmov o0, cb0[0]\nret');
  await agree(driver, { shader, bind: { b0: { data: [floatBits([1, 2, 3, 4])] } } }, '--push b0');
}

/** The word that carries a test to a barrier takes the group's memory past WebGPU's default. */
async function voteCountsAsSharedMemory(driver) {
  const shader = assemble(`cs_5_0
    dcl_uav_raw u0
    dcl_tgsm_raw g0, 16384
    dcl_temps 1
    dcl_thread_group 1, 1, 1
    store_raw g0.x, l(0), l(7)
    sync_g_t
    ld_raw r0.x, l(0), g0.xxxx
    if_nz r0.x
      sync_g_t
      store_raw u0.x, l(0), r0.x
    endif
    ret`);
  assert.equal(reflect(shader).wgsl.limits[0].name, 'maxComputeWorkgroupStorageSize');
  await agree(driver, { shader, bind: { u0: { elements: 2 } } });
}

await runOnDrivers({
  wgsl: {
    doubles,
    indicesThatSplitQuads,
    cappedRange,
    longRanges,
    keptRange,
    atomics,
    formatsThatNoStorageTextureHas,
    packedFormats,
    multisampledArray,
    layersThatTheCodeShows,
    cullDistances,
    borders,
    comparisons,
    referenceTakesTheRange,
    bias,
    approximations,
    omissions,
    pushConstantsStayUniform,
    voteCountsAsSharedMemory,
  },
});
await executor.close();
await lavapipe.close();
