// The example's point sprites on WebGPU are the picture that the native stages draw on lavapipe.
import assert from 'node:assert/strict';
import { night, screen, sparks, view } from '../../examples/webgpu/sparks-scene.mjs';
import { fixture } from '../gpu/checks.mjs';
import { openDriver } from '../gpu/driver.mjs';
import { bytesOf, range } from '../gpu/words.mjs';
import { useDriver } from '../support/judges.mjs';
import { runWebgpuExample } from './run.mjs';

// In steps of 1/255, in any channel; and the share of pixels that may differ by more, on the rim of a sprite.
const tolerance = 1;
const strayShare = 0.0001;

const shader = ['vs', 'gs', 'ps'].map((stage) => fixture(`sparks.${stage}_4_0`));

const lavapipe = await openDriver('lavapipe');
const { after } = await lavapipe.run({
  shader,
  topology: 'point-list',
  cull: 'back',
  depth: true,
  targets: ['R8G8B8A8_UNORM'],
  size: [screen.width, screen.height],
  clear: night,
  bind: { b0: { data: [view] } },
  draw: { count: sparks.length },
  vertices: {
    POSITION0: sparks.map(({ position }) => position),
    RADIUS0: sparks.map(({ radius }) => [radius]),
    COLOR0: sparks.map(({ color }) => color.map((channel) => channel / 255)),
  },
});
await lavapipe.close();

useDriver('lavapipe');
const { pixels } = runWebgpuExample('sparks', 'sparks.mjs', shader);
const native = bytesOf(after.o0.words);
assert.equal(pixels.length, native.length);
const distances = range(native.length / 4).map((i) =>
  Math.max(...range(4).map((channel) => Math.abs(pixels[4 * i + channel] - native[4 * i + channel]))),
);
const covered = after.o0.words.filter((word) => word !== after.o0.words[0]).length;
const strays = distances.filter((steps) => steps > tolerance).length;
console.log(
  `sprites cover ${covered} pixels; ${distances.filter(Boolean).length} differ, ${strays} past the tolerance`,
);
assert(covered > distances.length / 20);
assert(strays <= strayShare * distances.length);
