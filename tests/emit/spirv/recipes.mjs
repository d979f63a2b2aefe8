// The conversions and the --exact guards give Direct3D's results on lavapipe, both inline and as functions.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { openDriver } from '../../gpu/driver.mjs';
import { asFloats, decodeTexels, floatBits } from '../../gpu/words.mjs';
import { dxbcLift, scratch } from '../../support/judges.mjs';

const GROUP = 64;
const halves = decodeTexels(
  Uint16Array.from({ length: 0x10000 }, (_, half) => half),
  'R16_FLOAT',
).map(([value]) => value);

// Every sign and exponent, with fractions at the edges of what a half keeps.
const fractions = [0, 1, 0x1fff, 0x2000, 0x3000, 0x2aaaaa, 0x400000, 0x7fdfff, 0x7fe000, 0x7ff000, 0x7fffff];
const floats = Uint32Array.from(fractions.flatMap((low) => Array.from({ length: 512 }, (_, top) => (top << 23) | low)));
const angles = floatBits(Array.from({ length: 4096 }, (_, index) => ((index - 2048) / 2048) * 100 * Math.PI));

const toInteger = (x, least, most) => (Number.isNaN(x) ? 0 : Math.min(Math.max(Math.trunc(x), least), most)) >>> 0;
const flushed = (x) => (Math.abs(x) < 2 ** -126 ? x * 0 : x);
const isNear = (got, expected, error) => Object.is(got, expected) || Math.abs(got - expected) <= error;
const isClose = (got, expected) =>
  Object.is(got, expected) || (expected !== 0 && Number.isFinite(expected) && isNear(got, expected, 2 ** -20 * Math.max(Math.abs(expected), 1)));

/** Whether `half` is the one that lies next to x on the side of zero. */
function isTruncation(half, x) {
  const value = halves[half];
  if (!Number.isFinite(x)) return Object.is(value, x);
  const size = half & 0x7fff;
  return Object.is(value * 0, x * 0) && halves[size] <= Math.abs(x) && Math.abs(x) < halves[size + 1];
}

// Each check sees the operand and the result, as a word and as a float.
const cases = [
  { op: 'ftoi', check: (x, got) => got.word === toInteger(x.float, -(2 ** 31), 2 ** 31 - 1) },
  { op: 'ftou', check: (x, got) => got.word === toInteger(x.float, 0, 2 ** 32 - 1) },
  { op: 'f32tof16', check: (x, got) => isTruncation(got.word, x.float) },
  {
    op: 'f16tof32',
    inputs: Uint32Array.from(halves, (_, half) => half * 0x10001),
    check: (x, got) => Object.is(got.float, halves[x.word & 0xffff]),
  },
  {
    op: 'frc',
    exact: true,
    check: ({ float: x }, { float: got }) =>
      !Number.isFinite(x) || (got < 1 && (flushed(x) === 0 || isNear(got, x - Math.floor(x), 2 ** -23))),
  },
  { op: 'sqrt', exact: true, check: (x, got) => isClose(got.float, Math.sqrt(flushed(x.float))) },
  { op: 'rsq', exact: true, check: (x, got) => isClose(got.float, 1 / Math.sqrt(flushed(x.float))) },
  { op: 'log', exact: true, check: (x, got) => isNear(got.float, Math.log2(flushed(x.float)), 1e-4) },
  {
    op: 'sincos',
    operands: (register) => `${register}, null, ${register}`,
    exact: true,
    inputs: angles,
    check: (x, got) => isNear(got.float, Math.sin(x.float), 8e-4),
  },
  {
    op: 'sincos',
    operands: (register) => `null, ${register}, ${register}`,
    exact: true,
    inputs: angles,
    check: (x, got) => isNear(got.float, Math.cos(x.float), 8e-4),
  },
];

/** Applies the instruction to each word of u0: twice to one lane, which makes a function, and once to two. */
function assemble({ op, operands = (register) => `${register}, ${register}` }) {
  const listing = join(scratch, 'recipe.asm');
  const path = join(scratch, `recipe${assemble.count++}.dxbc`);
  const steps = ['r0.x', 'r0.y', 'r0.zw'].map((target) =>
    `${op} ${operands(target)}`.replace(/r0\.zw$/, 'r0.zzzw'),
  );
  writeFileSync(
    listing,
    `cs_5_0
     dcl_uav_structured u0, 16
     dcl_input vThreadID.x
     dcl_temps 1
     dcl_thread_group ${GROUP}, 1, 1
     ld_structured r0.xyzw, vThreadID.x, l(0), u0.xyzw
     ${steps.join('\n')}
     store_structured u0.xyzw, vThreadID.x, l(0), r0.xyzw
     ret`,
  );
  execFileSync(dxbcLift, ['assemble', listing, '-o', path]);
  return path;
}
assemble.count = 0;

const shaders = cases.map(assemble);
for (const name of ['lavapipe', 'debian-lavapipe']) {
  const driver = await openDriver(name);
  for (const [index, { op, exact, inputs = floats, check }] of cases.entries()) {
    const { after } = await driver.run({
      shader: shaders[index],
      flags: exact ? ['--exact'] : [],
      bind: { u0: { stride: 16, data: [inputs] } },
      dispatch: [inputs.length / 4 / GROUP, 1, 1],
    });
    const { words } = after.u0;
    const [before, results] = [asFloats(inputs), asFloats(words)];
    inputs.forEach((word, at) => {
      const holds = check({ word, float: before[at] }, { word: words[at], float: results[at] });
      if (!holds) assert.fail(`${name}: ${op} of ${word.toString(16)} gives ${words[at].toString(16)}`);
    });
  }
  await driver.close();
}
