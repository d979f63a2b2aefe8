// options-state.mjs [DRIVER...] [--only NAME]: each option for pipeline state has its effect on a driver.
import assert from 'node:assert/strict';
import { runOnDrivers } from './checks.mjs';
import { assemble, link, translate } from './driver.mjs';
import { assertPicture, BACK, dots, draw, FRONT, inTriangle, mix, points, shaders, SIZE } from './figures.mjs';
import { asFloats, floatBits, range } from './words.mjs';

const triangle = [[1, 1], [13, 2], [3, 12]];
const plain = shaders('.vs_5_0', '.ps_5_0');
const firstPixel = ({ after }, slot = 0) => [...asFloats(after[`o${slot}`].words).subarray(0, 4)];

// ---- Vertices ----

/** The draw starts at vertex 2 and instance 3, and the shader shows its IDs plus `seen`. */
async function drawBases(driver, how, seen) {
  const result = await draw(driver, {
    shader: plain,
    flags: ['--draw-bases', how],
    vertices: { AT0: [[0, 0], [0, 0], ...triangle] },
    draw: { firstVertex: 2, firstInstance: 3 },
  });
  assertPicture(result, (x, y) => inTriangle(triangle, x, y, (at) => [x, y, mix(at, [0, 1, 2]) + seen[0], seen[1]]));
  assert(!translate(plain[0], driver.target, ['--draw-bases', how]).features.includes('shaderDrawParameters'));
}

async function flipY(driver) {
  for (const [flags, flip, facing] of [[[], (y) => y, FRONT], [['--flip-y'], (y) => SIZE - y, BACK]]) {
    const result = await draw(driver, { shader: plain, flags, vertices: { AT0: triangle } });
    assertPicture(result, (x, y) => inTriangle(triangle, x, flip(y), (at) => [x, flip(y), mix(at, [0, 1, 2]), 0]), facing);
  }
}

async function pointSize(driver) {
  const request = { shader: plain, topology: 'point-list', vertices: { AT0: [[3.5, 4.5]] }, draw: { count: 1 } };
  if (driver.target === 'spirv') await assert.rejects(draw(driver, request), /PointSize/);
  assertPicture(await draw(driver, { ...request, flags: ['--point-size'] }), dots([[3.5, 4.5, [3.5, 4.5, 0, 0]]]));
}

/** The shader's one distance clips all above y = 8. */
async function clipDistances(driver, options, top, more) {
  const shader = shaders('-clipped.vs_5_0', '-perspective.ps_5_0');
  const vertices = { AT0: triangle.map((corner) => [...corner, 1]) };
  const result = await draw(driver, { shader, flags: options.split(' '), vertices, ...more });
  assertPicture(result, (x, y) => y > top && inTriangle(triangle, x, y, () => [x, x, 0, 1]));
}

// ---- Targets ----

const twoColors = assemble(`ps_5_0
  dcl_output o0.xyzw
  dcl_output o1.xyzw
  mov o0.xyzw, l(0.25, 0.5, 0.75, 1.0)
  mov o1.xyzw, l(0.5, 0.25, 1.0, 0.125)
  ret`);

async function swizzle(driver) {
  const result = await driver.run({ shader: twoColors, flags: ['--swizzle', '0=bgra', '--swizzle', '1=a01r'] });
  assert.deepEqual([firstPixel(result, 0), firstPixel(result, 1)], [[0.75, 0.5, 0.25, 1], [0.125, 0, 1, 0.5]]);
}

async function unboundTargets(driver) {
  const result = await driver.run({ shader: twoColors, flags: ['--unbound-targets', '1'] });
  assert.deepEqual([result.after.o0, firstPixel(result, 1)], [undefined, [0.5, 0.25, 1, 0.125]]);
}

async function dualSource(driver) {
  const flags = ['--dual-source'];
  const { after } = await driver.run({ shader: twoColors, flags, dualSource: true, targets: ['R16G16B16A16_FLOAT'] });
  assert.deepEqual([...after.o0.words], [0x30003000, 0x30003a00]); // the halves 1/8, 1/8, 3/4 and 1/8
  const { locations } = translate(twoColors, driver.target, flags);
  assert.deepEqual(locations.map(({ location, blendSource }) => [location, blendSource]), [[0, 0], [0, 1]]);
}

async function sampleCount(driver) {
  const shader = assemble(`ps_4_1
    dcl_output o0.xyzw
    sampleinfo o0.x, rasterizer.x
    samplepos o0.yz, rasterizer.xxyx, l(1)
    mov o0.w, l(0)
    ret`);
  assert.deepEqual(firstPixel(await driver.run({ shader })), [1, 0, 0, 0]);
  assert.deepEqual(firstPixel(await driver.run({ shader, flags: ['--sample-count', '4'] })), [4, 6 / 16, -2 / 16, 0]);
  if (driver.target !== 'wgsl') return;

  // WebGPU refuses a pipeline that leaves the count out. The runner sets it only under its usual name.
  const stage = translate(shader, 'wgsl');
  const renamed = { ...stage, code: stage.code.replaceAll('sample_count', 'left_out') };
  await assert.rejects(driver.run({ shader: renamed }), /overrid|constant/i);
}

// ---- Streams ----

const UNTOUCHED = -1;
const captureBuffer = (words) => ({ data: [floatBits(range(words).map(() => UNTOUCHED))] });
const streamOutput = (...entries) => entries.flatMap((entry) => ['--stream-output', entry]);

async function captureVertices(driver) {
  const flags = [...streamOutput('VALUE.yz', 'gap:1', 'SV_Position.x', 'VALUE.x@1'), '--stream-stride', '0=20'];
  const request = { shader: plain, flags, vertices: { AT0: triangle }, captures: [captureBuffer(15), captureBuffer(3)] };
  const result = await draw(driver, request);
  const expected = triangle.flatMap(([x, y], id) => [y, id, UNTOUCHED, x / 16 - 1, UNTOUCHED]);
  assert.deepEqual([...asFloats(result.after.so0.words)], expected);
  assert.deepEqual([...asFloats(result.after.so1.words)], triangle.map(([x]) => x));
  const vertex = link(plain, driver.target, flags).find(({ name }) => name === 'vertex');
  assert.deepEqual(vertex.captureStrides, [20, 4, 0, 0]);
  assertPicture(result, (x, y) => inTriangle(triangle, x, y, (at) => [x, y, mix(at, [0, 1, 2]), 0]));
}

/** For each point, stream 0 gets two vertices and stream 1 the point itself. */
async function captureStreams(driver) {
  const list = [[4.5, 6.5, 7], [10.5, 2.5, 8]];
  const { after } = await draw(driver, {
    shader: shaders('-forward.vs_5_0', '-streams.gs_5_0', '.ps_5_0'),
    link: true,
    flags: streamOutput('0:VALUE.x@0', '1:TAG@1', '1:AT.y@1', '1:AT@2'),
    topology: 'point-list',
    vertices: points(list),
    draw: { count: 2 },
    captures: [5, 5, 5].map(captureBuffer),
  });
  const expected = [[1, 2, 1, 2], [7, 6.5, 8, 2.5], [4.5, 6.5, 10.5, 2.5]];
  expected.forEach((values, i) => assert.deepEqual([...asFloats(after[`so${i}`].words)], [...values, UNTOUCHED]));
}

async function rasterizedStream(driver) {
  const stream = (index, x) => `
    mov o0.xyzw, l(${x / 16 - 1}, ${1 - 0.5 / 16}, 0.5, 1.0)
    mov o1.xyzw, l(${index}.0, ${index}.0, ${index}.0, ${index}.0)
    emit_stream m${index}`;
  const outputs = 'dcl_outputtopology pointlist\n dcl_output_siv o0.xyzw, position\n dcl_output o1.xyzw';
  const geometry = assemble(`gs_5_0
    dcl_inputprimitive point
    dcl_stream m0\n ${outputs}
    dcl_stream m1\n ${outputs}
    dcl_maxout 2 ${stream(0, 2.5)} ${stream(1, 5.5)}
    ret`);
  const [vertex, pixel] = shaders('-forward.vs_5_0', '.ps_5_0');
  for (const [index, x] of [[0, 2.5], [1, 5.5]]) {
    const request = { shader: [vertex, geometry, pixel], flags: ['--rasterized-stream', String(index)] };
    const result = await draw(driver, { ...request, topology: 'point-list', draw: { count: 1 } });
    assertPicture(result, dots([[x, 0.5, [index, index, index, index]]]));
  }
}

await runOnDrivers({
  everywhere: {
    basesInBuffer: (driver) => drawBases(driver, 'buffer', [0, 0]),
    basesTakenAsZero: (driver) => drawBases(driver, 'zero', [2, 3]),
    flipY,
    pointSize,
    clipping: (driver) => clipDistances(driver, '--clip-distances 0x1', 8),
    noClipping: (driver) => clipDistances(driver, '--clip-distances 0xfe', 0),
    swizzle,
    unboundTargets,
    dualSource,
    sampleCount,
    captureVertices,
    captureStreams,
    rasterizedStream,
  },
  wgsl: { clippingByDiscard: (driver) => clipDistances(driver, '--lacks clip-distances', 8, { link: true }) },
});
