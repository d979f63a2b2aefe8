// The ten shaders that gpu.mjs times, each with inputs of the kind that its sample gives it.
//
// They are chosen from the DirectX SDK's samples by instruction count: the eight largest compute kernels that have a
// loop or more than 500 instructions, each in its largest build, and the two largest pixel shaders.
// Each function returns a request whose work grows with the square of `side`, a power of two up to 16.
import { fromTests } from './peer.mjs';

const { generator, seededRequest, trials } = await fromTests('gpu/seeded.mjs');
const { floatBits } = await fromTests('gpu/words.mjs');

/** @typedef {(side: number, random: () => number, shader: string) => object} Inputs */

/** @param {number} count @param {(index: number) => number} make */
const words = (count, make) => [Uint32Array.from({ length: count }, (_, index) => make(index))];
/** @param {number} count @param {(index: number) => number} make */
const floats = (count, make) => [Float32Array.from({ length: count }, (_, index) => make(index))];
/** @param {number[]} values */
const constants = (...values) => ({ data: [Uint32Array.from(values)], stride: 16 * Math.ceil(values.length / 4), elements: 1 });

const BC6H_UF16 = 95;
const BC7_UNORM = 98;

/** Every body pulls every other. @type {Inputs} */
function bodies(side, random) {
  const count = 2048 * side;
  const bind = {
    b0: constants(count, count / 128, 0, 0, ...floatBits([0.1, 1])),
    t0: { stride: 32, data: floats(8 * count, () => 400 * random()) },
    u0: { stride: 32, elements: count },
  };
  return { bind, dispatch: [count / 128, 1, 1] };
}

/** Random blocks, four to a group. @param {number} format @param {number} stride of a texel @returns {Inputs} */
const decode = (format, stride) => (side, random) => {
  const across = 30 * side;
  const blocks = across ** 2;
  // BC7's mode is the lowest bit that is set, so plain noise would nearly always have one of the first.
  const withMode = (/** @type {number} */ word) => (word | 1) << Math.floor(8 * random());
  const noise = (/** @type {number} */ index) =>
    format === BC7_UNORM && index % 4 === 0 ? withMode(2 ** 32 * random()) : 2 ** 32 * random();
  const bind = {
    b0: constants(4 * across, across, format, 16 * blocks, 0),
    t0: { stride: 16, data: words(4 * blocks, noise) },
    u0: { stride, elements: 16 * blocks },
  };
  return { bind, dispatch: [blocks / 4, 1, 1] };
};

/** A noisy picture, which no earlier pass has encoded better. @param {number} mode @param {number} perGroup @returns {Inputs} */
const encode = (mode, perGroup) => (side, random) => {
  const across = 8 * side;
  const [width, blocks] = [4 * across, across ** 2];
  const bind = {
    b0: constants(width, across, BC7_UNORM, mode, 0, blocks),
    t0: { format: 'R8G8B8A8_UNORM', width, height: width, data: words(width ** 2, () => 2 ** 32 * random()) },
    t1: { stride: 16, data: words(4 * blocks, () => 0xffffffff) },
    u0: { stride: 16, elements: blocks },
  };
  return { bind, dispatch: [blocks / perGroup, 1, 1] };
};

/** Each pixel sorts and blends 1 to 16 fragments. @type {Inputs} */
function fragments(side, random) {
  const width = 16 * side;
  const [counts] = words(width ** 2, () => 1 + 16 * random());
  let total = 0;
  const ends = counts.map((count) => (total += count));
  const bind = {
    b0: constants(width, width),
    t0: { format: 'R32_UINT', width, height: width, data: [counts] },
    u0: { format: 'R32_FLOAT', data: floats(total, random) },
    u1: { format: 'R32_UINT', data: words(total, () => 2 ** 32 * random()) },
    u2: { format: 'R32G32B32A32_FLOAT', width, height: width },
    u3: { format: 'R32_UINT', data: [ends] },
  };
  return { bind, dispatch: [width, width, 1] };
}

/** Eight particles in each cell of a grid that is 256 wide, with a cell's width as their reach. @type {Inputs} */
function fluid(side, random) {
  const [perCell, cells] = [8, 256 * side ** 2];
  const count = perCell * cells;
  const corner = (/** @type {number} */ cell) => [cell % 256, cell >> 8, 0, 0];
  const bind = {
    b0: constants(count, ...floatBits([0.005, 1, 200, 1, 1, -1, 0.1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0])),
    t0: { stride: 16, data: floats(4 * count, (i) => corner(Math.floor(i / 4 / perCell))[i % 4] + 0.99 * random()) },
    t1: { stride: 4, data: floats(count, () => 1 + random() / 8) },
    t4: { stride: 8, data: words(2 * cells, (i) => perCell * ((i + 1) >> 1)) },
    u0: { stride: 8, elements: count },
  };
  return { bind, dispatch: [count / 256, 1, 1] };
}

/** Noise is the same work whatever its tables hold, so these take the tests' seeded inputs. @type {Inputs} */
const material = (side, _, shader) => ({ ...seededRequest(shader, trials[0]), size: [64 * side, 64 * side] });

/** @type {[string, string, Inputs][]} */
const table = [
  ['N-body gravity', 'NBodyGravityCS11', bodies],
  ['BC7 decode', 'BC6HBC7EncoderDecoder11-BC7Decode', decode(BC7_UNORM, 4)],
  ['BC6H decode', 'BC6HBC7EncoderDecoder11-BC6HDecode', decode(BC6H_UF16, 16)],
  ['BC7 encode, mode 2', 'BC6HBC7EncoderDecoder11-BC7Encode_02', encode(2, 1)],
  ['BC7 encode, mode 1', 'BC6HBC7EncoderDecoder11-BC7Encode_137', encode(1, 1)],
  ['BC7 encode, modes 4-6', 'BC6HBC7EncoderDecoder11-BC7Encode_456', encode(4, 4)],
  ['Transparency sort', 'OIT11-OIT_SortAndRender_CS', fragments],
  ['Fluid forces', 'FluidCS11_ForceCS_Grid', fluid],
  ['Material 5 (pixel)', 'ProceduralMaterials_FX.005', material],
  ['Material 3 (pixel)', 'ProceduralMaterials_FX.003', material],
];

/** @param {string} corpus */
export const workloads = (corpus) =>
  table.map(([title, name, inputs]) => {
    const shader = `${corpus}/dxsdk/${name}.dxbc`;
    return { title, shader, request: (/** @type {number} */ side) => ({ ...inputs(side, generator(1), shader), shader }) };
  });
