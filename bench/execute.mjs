// The executor against lavapipe, one thread each: the rate of pixels, and the time until the first.
//
// Both draw the same picture into the same format, and the pictures are compared. The sides take turns, and each
// figure is the best of all rounds. The first pixel leaves out loading the driver and creating its device; for the
// executor it includes lifting, in a new process.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';

/** The tests' modules have no types. @param {string} path @returns {Promise<any>} */
const fromTests = (path) => import(new URL(`../tests/${path}`, import.meta.url).href);
const { build, fixtures, scratch } = await fromTests('support/judges.mjs');
const { openDriver } = await fromTests('gpu/driver.mjs');
const { bytesOf, floatBits } = await fromTests('gpu/words.mjs');

const SHADERS = { arithmetic: 'sunset.ps_5_0.dxbc', textures: 'blur.ps_5_0.dxbc' };
const SIDE = 512;
const ROUNDS = 5;
const RUNS = 4;
const FORMAT = 'R8G8B8A8_UNORM';
const LEAST_RATE = 0.25;
const LEAST_LEAD = 20;
const MOST_MEAN_DIFFERENCE = 1; // of 255

/** @typedef {{first: number, frame: number, picture: Uint8Array}} Round */

const mips = Array.from({ length: Math.log2(SIDE) + 1 }, (_, mip) =>
  Uint32Array.from({ length: (SIDE >> mip) ** 2 }, (__, texel) => Math.imul(texel * texel + mip, 0x9e3779b1)),
);
const texels = join(scratch, 'texels');
writeFileSync(texels, Buffer.concat(mips.map(bytesOf)));

/** @param {string} shader @returns {Round} */
function onExecutor(shader) {
  const picture = join(scratch, 'picture');
  const line = execFileSync(join(build, 'bench', 'draw'), [shader, texels, `${SIDE}`, `${RUNS}`, picture]);
  const [first, frame] = line.toString().split(' ').map(Number);
  return { first, frame, picture: readFileSync(picture) };
}

/** @param {any} driver @param {string} shader @returns {Promise<Round>} */
async function onLavapipe(driver, shader) {
  const request = {
    shader,
    targets: [FORMAT],
    inputs: { TEXCOORD0: [floatBits([0, 0]), floatBits([2, 0]), floatBits([0, 2])] },
    bind: {
      t0: { format: FORMAT, width: SIDE, height: SIDE, mips: mips.length, data: mips },
      s0: { filter: 'MIN_MAG_MIP_LINEAR', address: 'WRAP' },
    },
  };
  const { times: cold } = await driver.run({ ...request, size: [1, 1], fresh: true, timesOnly: true });
  const { times, after } = await driver.run({ ...request, size: [SIDE, SIDE], runs: RUNS });
  return {
    first: Number(cold.pipeline.host) + Number(cold.runs.host.flat()[0]),
    frame: Math.min(...times.runs.host.flat()),
    picture: bytesOf(after.o0.words),
  };
}

/** @param {Round[]} rounds */
const best = (rounds) => ({
  first: Math.min(...rounds.map(({ first }) => first)),
  rate: SIDE ** 2 / 1000 / Math.min(...rounds.map(({ frame }) => frame)),
});

/** @param {boolean} met @param {number} least */
const verdict = (met, least) => `(at least ${least}: ${met ? 'met' : 'MISSED'})`;

const env = { LP_NUM_THREADS: '1', MESA_SHADER_CACHE_DISABLE: 'true' };
const driver = await openDriver('lavapipe', { validate: false, env });
console.log(`The executor against ${driver.device}, ${SIDE}x${SIDE}, one thread each`);
for (const [kind, name] of Object.entries(SHADERS)) {
  const shader = join(fixtures, name);
  /** @type {[Round[], Round[]]} */
  const rounds = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    rounds[0].push(onExecutor(shader));
    rounds[1].push(await onLavapipe(driver, shader));
  }
  const [a, b] = rounds.map(([{ picture }]) => picture);
  const difference = a.reduce((sum, byte, i) => sum + Math.abs(byte - b[i]), 0) / a.length;
  if (!(difference <= MOST_MEAN_DIFFERENCE)) {
    console.error(`${name}: the pictures differ by ${difference} of 255 on average`);
    process.exitCode = 1;
  }

  const [ours, theirs] = rounds.map(best);
  const [rate, lead] = [ours.rate / theirs.rate, theirs.first / ours.first];
  console.log(`${kind} (${name})`);
  console.log(
    `  million pixels a second  ${ours.rate.toFixed(1)} against ${theirs.rate.toFixed(1)}:`,
    `${rate.toFixed(2)} of its rate ${verdict(rate >= LEAST_RATE, LEAST_RATE)}`,
  );
  console.log(
    `  first pixel, in ms       ${ours.first.toFixed(2)} against ${theirs.first.toFixed(1)}:`,
    `${lead.toFixed(0)} times sooner ${verdict(lead >= LEAST_LEAD, LEAST_LEAD)}`,
  );
}
await driver.close();
