// geometry.mjs [DRIVER...] [--only NAME]: the steps of a plan do on WebGPU what Direct3D's fixed stages do.
// What is expected comes from Direct3D's rules, worked out here, or from the native stages on lavapipe.
import assert from 'node:assert/strict';
import { full } from '../support/judges.mjs';
import { argument, fixture, runOnDrivers } from './checks.mjs';
import { assemble, link, makeJob, openDriver, reflect } from './driver.mjs';
import { assertPicture, dots, draw, FRONT, inBox, inTriangle, points, shaders } from './figures.mjs';
import { asFloats, bytesOf, decodeTexels, range } from './words.mjs';

const native = await openDriver('lavapipe');
const [forward, paint] = shaders('-forward.vs_5_0', '.ps_5_0');

const UNTOUCHED = 0xdeadbeef;
const room = (words) => ({ data: [new Uint32Array(words).fill(UNTOUCHED)] });
const filled = ({ words }) => [...words].filter((word) => word !== UNTOUCHED);
const capturing = (...entries) => entries.flatMap((entry) => ['--stream-output', entry]);

/** An output of an assembled shader, as --stream-output and --attribute name it. */
function semantic(shader, list, register) {
  const element = reflect(shader).signatures[list].find((item) => item.register === register);
  return element.semantic + element.semanticIndex;
}

// ---- The input assembler ----

const identify = assemble(`vs_5_0
  dcl_input_sgv v0.x, vertex_id
  dcl_input_sgv v1.x, instance_id
  dcl_output o0.xy
  mov o0.x, v0.x
  mov o0.y, v1.x
  ret`);

/** Puts out the vertex ID, instance ID and primitive ID of each vertex that it gets. */
const lister = (primitive, corners) =>
  assemble(`gs_5_0
    dcl_input v[${corners}][0].xy
    dcl_input vPrim
    dcl_inputprimitive ${primitive}
    dcl_stream m0
    dcl_outputtopology pointlist
    dcl_output o0.xyz
    dcl_maxout ${corners}
    ${range(corners)
      .map((i) => `mov o0.xy, v[${i}][0].xyxx\n mov o0.z, vPrim\n emit_stream m0`)
      .join('\n')}
    ret`);

async function listed(driver, geometry, request, change = () => {}) {
  const flags = capturing(semantic(geometry, 'outputs', 0));
  const job = makeJob(
    { shader: [identify, geometry], link: true, flags, captures: [room(60000)], ...request },
    driver.target,
  );
  change(job);
  return filled((await driver.submit(job)).after.so0);
}

/** Strips of many lengths, cut apart, give what lavapipe gives for each by itself. The primitive ID runs on. */
async function strips(driver, topology, primitive, corners) {
  const geometry = lister(primitive, corners);
  const lengths = [9, 0, 1, 6, 7, 8, 2, 301, 3, 4, 12];
  const each = [];
  let start = 0;
  for (const count of lengths) {
    const words = count ? await listed(native, geometry, { topology, draw: { count } }) : [];
    each.push(...words.filter((_, i) => i % 3 === 0).map((id) => start + id));
    start += count;
  }
  const expected = range(2).flatMap((instance) => each.flatMap((id, i) => [id, instance, Math.floor(i / corners)]));
  assert(expected.length > 1000);

  for (const Indices of [Uint16Array, Uint32Array]) {
    let next = 0;
    const indices = Indices.from([7, 7, 7, ...lengths.flatMap((count) => [...range(count).map(() => next++), -1])]);
    const request = { topology, draw: { count: indices.length - 4, instances: 2, firstIndex: 3, firstVertex: 5 } };
    const useIndices = (job) => (job.indexBuffer = { data: [indices], bytes: Indices.BYTES_PER_ELEMENT });
    assert.deepEqual(await listed(driver, geometry, request, useIndices), expected);
  }
}

/** Without cuts a whole draw can be compared. 300 instances are more than the groups that assemble strips. */
async function likeNative(driver, topology, primitive, corners) {
  const geometry = lister(primitive, corners);
  for (const call of [
    { count: 13, instances: 3, firstVertex: 2, firstInstance: 4 },
    { count: corners + 1, instances: 300 },
  ]) {
    const expected = await listed(native, geometry, { topology, draw: call });
    assert(expected.length);
    assert.deepEqual(await listed(driver, geometry, { topology, draw: call }), expected);
  }
  for (const call of [{ count: corners - 1 }, { count: corners, instances: 0 }])
    assert.deepEqual(await listed(driver, geometry, { topology, draw: call }), []);
}

async function patches(driver) {
  const expected = range(10).flatMap((id) => [id, 0, Math.floor(id / 5)]);
  assert.deepEqual(await listed(driver, lister('patch5', 5), { draw: { count: 12 } }), expected);
}

// ---- Vertex pulling ----

/** What a vertex shader reads for attributes given as FORMAT,BUFFER,OFFSET[,STEP]: four words each, for each vertex. */
async function pull(driver, attributes, buffers, call, indexBuffer) {
  const registers = range(attributes.length);
  const shader = assemble(`vs_5_0
    ${registers.map((i) => `dcl_input v${i}.xyzw\n dcl_output o${i}.xyzw`).join('\n')}
    ${registers.map((i) => `mov o${i}.xyzw, v${i}.xyzw`).join('\n')}
    ret`);
  const flags = attributes.flatMap((attribute, i) => [
    `--attribute=${semantic(shader, 'inputs', i)}=${attribute}`,
    ...capturing(semantic(shader, 'outputs', i)),
  ]);
  const captures = [room(4 * attributes.length * call.count * (call.instances ?? 1))];
  const job = makeJob({ shader: [shader], flags, topology: 'point-list', draw: call, captures }, driver.target);
  job.pipeline.vertexBuffers = buffers;
  const vertexBuffers = buffers.map(({ data, offset }) => ({ data, offset }));
  return (await driver.submit({ ...job, vertexBuffers, indexBuffer })).after.so0.words;
}

function assertTexels(words, texels, format) {
  const actual = format.endsWith('INT') ? words : asFloats(words);
  texels.flat().forEach((value, i) => {
    const close = format.endsWith('INT')
      ? actual[i] === value >>> 0
      : Math.abs(actual[i] - value) <= 2 ** -21 * Math.abs(value);
    assert(close, `${format}: word ${i} is ${actual[i]}, not ${value}`);
  });
}

async function formats(driver) {
  const layouts = (bits, counts) =>
    counts.map((count) => [...'RGBA'.slice(0, count)].map((name) => name + bits).join(''));
  const combine = (list, kinds) => list.flatMap((layout) => kinds.map((kind) => `${layout}_${kind}`));
  const small = ['UNORM', 'SNORM', 'UINT', 'SINT'];
  const families = [
    combine(layouts(32, [1, 2, 3, 4]), ['FLOAT', 'UINT', 'SINT']),
    combine(layouts(16, [1, 2, 4]), ['FLOAT', ...small]),
    [...combine(layouts(8, [1, 2, 4]), small), 'B8G8R8A8_UNORM'],
  ];
  const words = Uint32Array.of(
    0x3c017b80,
    0xc1234567,
    0x3fff8000,
    0x80ff7b01,
    0x40490fdb,
    0xbf00b555,
    0x4b2e3a9c,
    0x2f6e81d3,
  );
  for (const names of families) {
    // The formats of under four bytes lie at the end of a word.
    const offsetOf = (name) => ({ R8: 3, R8G8: 2, R16: 2 })[name.split('_')[0]] ?? 0;
    const found = await pull(
      driver,
      names.map((name) => `${name},0,${offsetOf(name)}`),
      [{ stride: 16, data: [words] }],
      { count: 2 },
    );
    names.forEach((name, i) => {
      for (const vertex of range(2)) {
        const [texel] = decodeTexels(bytesOf(words).subarray(16 * vertex + offsetOf(name)), name);
        assertTexels(found.subarray(4 * (vertex * names.length + i)), [texel], name);
      }
    });
  }

  const packed = {
    R10G10B10A2_UINT: [(2 << 30) | (1023 << 20) | (5 << 10) | 600, [600, 5, 1023, 2]],
    R10G10B10A2_UNORM: [(1 << 30) | (1023 << 20) | 341, [1 / 3, 0, 1, 1 / 3]],
    R11G11B10_FLOAT: [
      (((13 << 5) | 8) << 22) | (((16 << 6) | 1) << 11) | ((15 << 6) | 32),
      [1.5, 2 + 1 / 32, 0.3125, 1],
    ],
  };
  const buffer = { stride: 0, data: [Uint32Array.from(Object.values(packed), ([word]) => word)] };
  const found = await pull(
    driver,
    Object.keys(packed).map((name, i) => `${name},0,${4 * i}`),
    [buffer],
    { count: 1 },
  );
  Object.entries(packed).forEach(([name, [, texel]], i) => assertTexels(found.subarray(4 * i), [texel], name));
}

/** Offsets, strides, steps and bases choose the element, and one past the end reads 0. */
async function elements(driver) {
  const numbers = (first) => [Uint32Array.from(range(40), (i) => first + i)];
  const buffers = [
    { stride: 8, offset: 12, data: numbers(100) },
    { stride: 4, data: numbers(200) },
  ];
  const attributes = ['R32_UINT,0,4', 'R32_UINT,1,0,1', 'R32_UINT,1,8,2', 'R32_UINT,1,0,0'];
  const indices = [9, 3, 2, 50, 0x20000002];
  const call = { count: indices.length, instances: 3, firstVertex: -2, firstInstance: 5 };
  const found = await pull(driver, attributes, buffers, call, { data: [Uint32Array.from(indices)] });
  const expected = range(3).flatMap((instance) =>
    indices.flatMap((index) => [index < 20 ? 104 + 2 * (index - 2) : 0, 205 + instance, 207 + (instance >> 1), 205]),
  );
  assert.deepEqual(
    [...found].filter((_, i) => i % 4 === 0),
    expected,
  );
}

// ---- What the geometry shader puts out ----

/** A geometry shader of one point, with code for each vertex, or `cut`. */
const emitter = (topology, declarations, steps) =>
  assemble(`gs_5_0
    dcl_input vPrim
    dcl_inputprimitive point
    dcl_stream m0
    dcl_outputtopology ${topology}
    dcl_output_siv o0.xyzw, position
    ${declarations}
    dcl_maxout ${steps.length + 2}
    ${steps.map((step) => (step === 'cut' ? 'cut_stream m0' : `${step}\n emit_stream m0`)).join('\n')}
    ret`);
const real = (value) => value.toFixed(6);
const at = ([x, y]) => `mov o0.xyzw, l(${real(x / 16 - 1)}, ${real(1 - y / 16)}, 0.5, 1.0)`;
const drawPoints = (driver, shader, more) =>
  draw(driver, { shader: [identify, ...shader], topology: 'point-list', draw: { count: 1 }, ...more });

/** Shows v1.x, an integer, in all four channels. */
const showing = (declaration) => assemble(`ps_5_0\n ${declaration}\n dcl_output o0.xyzw\n utof o0.xyzw, v1.xxxx\n ret`);

/** Back faces are culled, a strip of two vertices gives nothing, and each triangle shows its leading vertex. */
async function leadingVertex(driver, system) {
  const zigzag = (left, top, count) => range(count).map((i) => [left + 5 * (i >> 1), top + 9 * (1 - (i & 1))]);
  const runs = [zigzag(1.2, 1, 7), zigzag(20, 1, 2), zigzag(3.2, 15, 5)];
  const steps = runs.flatMap((run, r) => [
    ...run.map((place, i) => `${at(place)}\n mov o1.x, l(${10 * r + i + 1})`),
    'cut',
  ]);
  const geometry = emitter('trianglestrip', system ? 'dcl_output_sgv o1.x, primitive_id' : 'dcl_output o1.x', steps);
  const pixel = showing(system ? 'dcl_input_ps_sgv constant v1.x, primitive_id' : 'dcl_input_ps constant v1.x');
  const triangles = runs.flatMap((run, r) => run.slice(2).map((_, i) => [run.slice(i, i + 3), 10 * r + i + 1]));
  const valueAt = (x, y) =>
    triangles.map(([corners, id]) => inTriangle(corners, x, y, () => [id, id, id, id])).find(Boolean);
  assertPicture(await drawPoints(driver, [geometry, pixel], { cull: 'back' }), valueAt);
}

async function lineStrips(driver) {
  const runs = [
    [
      [1, 1],
      [2, 1],
      [3, 1],
    ],
    [[4, 1]],
    [
      [5, 1],
      [6, 1],
    ],
  ];
  const geometry = emitter(
    'linestrip',
    '',
    runs.flatMap((run) => [...run.map(at), 'cut']),
  );
  const { after } = await drawPoints(driver, [geometry], { flags: capturing('SV_Position.x'), captures: [room(7)] });
  assert.deepEqual(
    [...asFloats(after.so0.words.subarray(0, 6))].map((x) => 16 * x + 16),
    [1, 2, 2, 3, 5, 6],
  );
  assert.equal(after.so0.words[6], UNTOUCHED);
}

/** A triangle goes only if one distance is negative at all its corners. The clip distance cuts the rest at x = 20. */
async function distances(driver) {
  const cases = [
    [
      [-1, -1, -1],
      [1, 1, 1],
    ],
    [
      [-1, -1, 0],
      [-1, 1, -1],
    ],
    [
      [1, 1, 1],
      [-1, -2, -3],
    ],
    [
      [1, -1, -1],
      [1, 1, 1],
    ],
  ];
  const cornersOf = (i) => [
    [1, 1 + 8 * i],
    [30, 2 + 8 * i],
    [3, 7 + 8 * i],
  ];
  const steps = cases.flatMap(([a, b], i) => [
    ...cornersOf(i).map(
      (place, k) =>
        `${at(place)}\n mov o1.x, l(${i})\n mov o2.xyz, l(${real(20 - place[0])}, ${real(a[k])}, ${real(b[k])}, 0)`,
    ),
    'cut',
  ]);
  const declarations = 'dcl_output o1.x\n dcl_output_siv o2.x, clip_distance\n dcl_output_siv o2.yz, cull_distance';
  const shader = [emitter('trianglestrip', declarations, steps), showing('dcl_input_ps constant v1.x')];
  const valueAt = (x, y) =>
    x < 20 && [1, 3].map((i) => inTriangle(cornersOf(i), x, y, () => [i, i, i, i])).find(Boolean);
  for (const flags of [[], ['--lacks', 'clip-distances']])
    assertPicture(await drawPoints(driver, shader, { flags }), valueAt);
}

/** Points face the front, unless the geometry shader says otherwise. */
async function writtenFace(driver) {
  const steps = [0, -1, 0].map((face, i) => `${at([2.5 + 2 * i, 3.5])}\n mov o1.x, l(${face})`);
  const pixel = assemble(`ps_5_0
    dcl_input_ps_sgv constant v1.x, is_front_face
    dcl_output o0.xyzw
    movc o0.xyzw, v1.xxxx, l(1.0, 1.0, 1.0, 1.0), l(2.0, 2.0, 2.0, 2.0)
    ret`);
  for (const [declaration, shown] of [
    ['dcl_output_sgv o1.x, is_front_face', [2, 1, 2]],
    ['dcl_output o1.x', [1, 1, 1]],
  ]) {
    const shader = [emitter('pointlist', declaration, steps), pixel];
    const expected = dots(shown.map((value, i) => [2.5 + 2 * i, 3.5, [value, value, value, value]]));
    for (const judge of [driver, native]) assertPicture(await drawPoints(judge, shader, { link: true }), expected);
  }
}

/** The distances of the stream that is drawn clip, also where the pixel shader has to see to that. */
async function clippedStream(driver) {
  const steps = [1, -1, 1].map((side, i) => `${at([2.5 + 2 * i, 3.5])}\n mov o1.x, l(5)\n mov o2.x, l(${real(side)})`);
  const geometry = assemble(`gs_5_0
    dcl_inputprimitive point
    dcl_stream m1
    dcl_outputtopology pointlist
    dcl_output_siv o0.xyzw, position
    dcl_output o1.x
    dcl_output_siv o2.x, clip_distance
    dcl_maxout 3
    ${steps.map((step) => `${step}\n emit_stream m1`).join('\n')}
    ret`);
  const flags = ['--rasterized-stream', '1', '--lacks', 'clip-distances'];
  const result = await drawPoints(driver, [geometry, showing('dcl_input_ps constant v1.x')], { flags });
  assertPicture(result, dots([2.5, 6.5].map((x) => [x, 3.5, [5, 5, 5, 5]])));
}

/** An index past the last viewport counts as 0, and the pixel shader reads it as it was written. */
async function viewports(driver) {
  const steps = [0, 1, 2, 7].map((index, i) => `${at([2.5 + 2 * i, 3.5])}\n mov o1.x, l(${index})`);
  const geometry = emitter('pointlist', 'dcl_output_siv o1.x, viewport_array_index', steps);
  const shader = [geometry, showing('dcl_input_ps_siv constant v1.x, viewport_array_index')];
  const pictures = [
    [
      [2.5, 0],
      [8.5, 7],
    ],
    [[4.5, 1]],
    [[6.5, 2]],
  ];
  for (const [viewport, list] of pictures.entries()) {
    const result = await drawPoints(driver, shader, { slice: { viewport, viewports: 3 } });
    assertPicture(result, dots(list.map(([x, index]) => [x, 3.5, [index, index, index, index]])));
  }
  assert.deepEqual(link([identify, ...shader], 'wgsl').plan.draw, {
    topology: 'point-list',
    layers: false,
    viewports: true,
  });
  assert.throws(() => link([identify, ...shader], 'wgsl', ['--strict']), /no viewport index/);
}

/** Later primitives cover earlier ones, across groups and instances of the draw. */
async function order(driver) {
  const list = range(200).map((i) => [1.5, 1.5, 1 + (i % 3)]);
  const shader = shaders('-forward.vs_5_0', '-instanced.gs_5_0', '.ps_5_0');
  const request = { shader, topology: 'point-list', vertices: points(list.map(([, , tag]) => [4, 4, tag])) };
  const result = await draw(driver, { ...request, draw: { count: 200, instances: 2 } });
  const instanceAt = (x, y) => range(3).find((i) => inBox([4 + 3 * i, 4], [6 + 3 * i, 6], x, y));
  assertPicture(result, (x, y) => instanceAt(x, y) !== undefined && [list[199][2], instanceAt(x, y), 199, 0], FRONT);
}

/** The tessellator's points go on to a geometry shader, with their patch's ID. */
async function afterTessellation(driver) {
  const geometry = assemble(`gs_5_0
    dcl_input v[1][1].xyzw
    dcl_input vPrim
    dcl_inputprimitive point
    dcl_stream m0
    dcl_outputtopology pointlist
    dcl_output o0.xyz
    dcl_maxout 1
    mov o0.xy, v[0][1].xyxx
    utof o0.z, vPrim
    emit_stream m0
    ret`);
  const request = {
    shader: [...shaders('-forward.vs_5_0', '-isoline-points.hs_5_0', '-isoline.ds_5_0'), geometry],
    flags: capturing(semantic(geometry, 'outputs', 0)),
    bind: { b0: { data: [Float32Array.of(2, 2, 0, 0, 0, 0)] } },
    draw: { count: 4 },
    captures: [room(40)],
    read: ['emitted0'],
  };
  const { after } = await driver.run({ ...request, capacity: 12 });
  const found = asFloats(Uint32Array.from(filled(after.so0)));
  const expected = range(2).flatMap((patch) => [0, 0.5].flatMap((v) => [0, 0.5, 1].map((u) => String([patch, v, u]))));
  assert.deepEqual(
    range(found.length / 3)
      .map((i) => String(found.slice(3 * i, 3 * i + 3).reverse()))
      .sort(),
    expected.sort(),
  );

  const short = (await driver.run({ ...request, capacity: 11 })).after;
  assert.deepEqual([filled(short.so0), ...short.emitted0.words.subarray(8, 10)], [[], 1, 12]);
}

// ---- Sizes ----

/** The stream output appends, stops before a primitive that does not fit, and counts what it left out. */
async function fullCapture(driver) {
  const flags = capturing(`${semantic(identify, 'outputs', 0)}.x`);
  const captured = Uint32Array.of(8, 0, 0, 0, 10, 20, 0, 0, 0, 0, 0, 0);
  const request = {
    shader: [identify],
    flags,
    topology: 'triangle-strip',
    draw: { count: 6 },
    captures: [room(10)],
    captured,
  };
  const { after } = await driver.run(request);
  assert.deepEqual([...after.so0.words], [UNTOUCHED, UNTOUCHED, 0, 1, 2, 1, 3, 2, UNTOUCHED, UNTOUCHED]);
  assert.deepEqual([...after.captured.words.subarray(0, 6)], [32, 0, 0, 0, 12, 24]);
}

/** The plan's sizes are just enough. With a word less, nothing is drawn and the result says so. */
async function smallBuffers(driver) {
  const shader = shaders('-forward.vs_5_0', '-overflow.gs_5_0', '.ps_5_0');
  const request = {
    shader,
    topology: 'point-list',
    vertices: points([[0.5, 0.5, 1]]),
    draw: { count: 1 },
    size: [32, 32],
  };
  for (const short of [undefined, 'assembled', 'emitted0']) {
    const job = makeJob({ ...request, read: ['emitted0'], clear: [9, 9, 9, 9] }, driver.target);
    for (const { name, size } of job.pipeline.plan.buffers) size.constant -= name === short ? 4 : 0;
    const { after } = await driver.submit(job);
    assert.deepEqual(
      [after.emitted0.words[0], after.emitted0.words[8], asFloats(after.o0.words)[0]],
      short ? [0, 1, 9] : [3, 0, 0],
    );
  }
}

/** More groups than one row of a dispatch has. Only the last point is drawn. */
async function manyGroups(driver) {
  const count = 64 * 32768 + 70;
  const step = `${at([4.5, 4.5])}\n ieq r0.x, v[0][0].x, l(${count - 1})\n retc_z r0.x\n mov o1.x, vPrim`;
  const geometry = assemble(`gs_5_0
    dcl_input v[1][0].xy
    dcl_input vPrim
    dcl_temps 1
    dcl_inputprimitive point
    dcl_outputtopology pointlist
    dcl_output_siv o0.xyzw, position
    dcl_output o1.x
    dcl_maxout 1
    ${step}
    emit
    ret`);
  const result = await drawPoints(driver, [geometry, showing('dcl_input_ps constant v1.x')], { draw: { count } });
  assertPicture(result, dots([[4.5, 4.5, range(4).map(() => count - 1)]]));
}

/** The game's own names may be those of the plan's buffers. */
async function sameNames(driver) {
  const shader = ['vs', 'gs'].map((stage) => fixture(`namesakes.${stage}_5_0`));
  const bind = { b0: { data: [Uint32Array.of(100, 0, 0, 0)] }, t0: { stride: 4, data: [Uint32Array.of(5, 7, 9)] } };
  const request = { shader, flags: capturing('SUM'), topology: 'point-list', indices: [2, 0], draw: { count: 2 } };
  assert.deepEqual(filled((await driver.run({ ...request, bind, captures: [room(2)] })).after.so0), [114, 112]);
}

async function refusals() {
  const [triangles] = shaders('-triangle-adjacency.gs_4_0');
  const refuses = (paths, flags, message) => assert.throws(() => link(paths, 'wgsl', flags), message);
  refuses([triangles, paint], [], /needs its vertex shader/);
  refuses(
    [forward, triangles],
    ['--topology', 'line-strip'],
    /has 2 vertices to a primitive, but the gs shader takes 6/,
  );
  refuses([forward, triangles, paint], ['--attribute', 'AT=R32G32_FLOAT,0,0'], /TAG0, which no --attribute states/);
  refuses([forward], ['--topology', 'line-list-adjacency', ...capturing('AT')], /need a stage that takes them/);
  refuses([forward, triangles], ['--attribute', 'AT=R32G32_FLOAT,32,0'], /--attribute/);
  const misplaced = ['--attribute', 'AT=R32G32_FLOAT,0,0', '--attribute', 'TAG=R16G16_FLOAT,0,10'];
  refuses([forward, triangles, paint], misplaced, /R16G16_FLOAT lies at a multiple of 4 bytes, and not at 10/);
  refuses([...shaders('-forward.vs_5_0', '-quad-cw.hs_5_0', '-quad.ds_5_0'), triangles], [], /tessellator gives 3/);
}

const tests = {
  patches,
  formats,
  elements,
  lineStrips,
  distances,
  writtenFace,
  clippedStream,
  viewports,
  order,
  afterTessellation,
  fullCapture,
  smallBuffers,
  sameNames,
  refusals,
};
tests.leadingVertex = (driver) => leadingVertex(driver, false);
tests.primitiveId = (driver) => leadingVertex(driver, true);
tests.manyGroups = manyGroups;
for (const [topology, ...input] of [
  ['point-list', 'point', 1],
  ['line-list', 'line', 2],
  ['line-strip', 'line', 2],
  ['triangle-list', 'triangle', 3],
  ['triangle-strip', 'triangle', 3],
  ['line-list-adjacency', 'lineadj', 4],
  ['line-strip-adjacency', 'lineadj', 4],
  ['triangle-list-adjacency', 'triangleadj', 6],
  ['triangle-strip-adjacency', 'triangleadj', 6],
]) {
  tests[topology] = (driver) => likeNative(driver, topology, ...input);
  if (topology.includes('strip')) tests[`${topology} with cuts`] = (driver) => strips(driver, topology, ...input);
}

const quick = /elements|distances|written|clipped|smallBuffers|fullCapture|refusals|primitiveId|triangle-strip-adjacency with cuts/;
const chosen = Object.entries(tests).filter(([name]) => full || argument('--only') || quick.test(name));
await runOnDrivers({ wgsl: Object.fromEntries(chosen) }, full ? ['dawn', 'naga'] : ['dawn']);
await native.close();
