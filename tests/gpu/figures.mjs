// Draws with the shaders of data/dxbc/diagram.hlsl, and checks pictures against figures that are worked out here.
import assert from 'node:assert/strict';
import { fixture } from './checks.mjs';
import { asFloats, floatBits } from './words.mjs';

export const SIZE = 32;
export const EMPTY = [99, 99, 99, 99];
export const EITHER = Symbol('on an edge, so drawn or not');
export const FRONT = 1;
export const BACK = 2;

export const shaders = (...names) => names.map((name) => fixture(`diagram${name}`));
export const points = (list) => ({ AT0: list.map(([x, y]) => [x, y]), TAG0: list.map(([, , tag = 0]) => [tag]) });
export const factors = (edges, inside = [0, 0]) => ({ b0: { data: [floatBits([...edges, ...inside])] } });
export const draw = (driver, request) => driver.run({ size: [SIZE, SIZE], clear: EMPTY, ...request });

/** `valueAt` takes a pixel's centre and layer, and gives its four values, EITHER, or nothing if it stays empty. */
export function assertPicture({ after }, valueAt, facing) {
  let drawn = 0;
  after.o0.subresources.forEach((words, layer) => {
    const floats = asFloats(words);
    for (let pixel = 0; pixel < SIZE * SIZE; pixel++) {
      const [x, y] = [pixel % SIZE, Math.floor(pixel / SIZE)];
      const expected = valueAt(x + 0.5, y + 0.5, layer) || EMPTY;
      if (expected === EITHER) continue;
      const actual = floats.subarray(4 * pixel, 4 * pixel + 4);
      const close = expected.every((value, i) => Math.abs(actual[i] - value) < 2e-3);
      assert(close, `pixel ${x},${y} of layer ${layer} is ${actual}, not ${expected}`);
      if (expected === EMPTY) continue;
      drawn++;
      if (facing) assert.equal(after.o1.subresources[layer][4 * pixel], facing, `pixel ${x},${y} faces the other way`);
    }
  });
  assert(drawn > 0, 'the expected picture is empty');
}

/** Calls `valueAt` with a pixel's weights for the three corners, if it lies in the triangle. */
export function inTriangle([a, b, c], x, y, valueAt) {
  const area = (p, q, [rx, ry]) => (q[0] - p[0]) * (ry - p[1]) - (q[1] - p[1]) * (rx - p[0]);
  const weights = [area(b, c, [x, y]), area(c, a, [x, y]), area(a, b, [x, y])].map((part) => part / area(a, b, c));
  const least = Math.min(...weights);
  return Math.abs(least) < 1e-3 ? EITHER : least > 0 && valueAt(weights);
}

export const mix = (weights, values) => weights.reduce((sum, weight, i) => sum + weight * values[i], 0);
export const inBox = ([left, top], [right, bottom], x, y) => x > left && x < right && y > top && y < bottom;
export const inSquare = ([left, top], x, y) => inBox([left, top], [left + 2, top + 2], x, y);

/** The picture of single pixels, each given as [x, y, value]. */
export const dots = (list) => (x, y) => list.find(([dx, dy]) => Math.abs(dx - x) < 0.5 && Math.abs(dy - y) < 0.5)?.[2];
