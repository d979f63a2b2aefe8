// How long lavapipe takes over our SPIR-V and over vkd3d-shader's, with its shader cache off.
//
// It creates a pipeline for each vertex, pixel and compute shader that both translate validly, and runs it once,
// since lavapipe leaves most of its compiling to the first run. Every descriptor is null. The sides take turns, and
// each figure is the best of all rounds. Under DXL_FULL=1 it takes the whole corpus, and otherwise a fixed sample.
import process from 'node:process';
import { fromTests, peerStage } from './peer.mjs';

const { corpusFiles, fixtureFiles, sample } = await fromTests('support/judges.mjs');
const { openDriver, translate } = await fromTests('gpu/driver.mjs');

const ROUNDS = 2;
const STAGES = ['vertex', 'pixel', 'compute'];

/** @typedef {{created: number, run: number}} Times */

/** @param {any} driver @param {any[]} stages @returns {Promise<Times[]>} */
async function measure(driver, stages) {
  const best = stages.map(() => ({ created: Infinity, run: Infinity }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [side, shader] of stages.entries()) {
      const { times } = await driver.run({ shader, fresh: true, timesOnly: true });
      const created = Number(times.pipeline.host);
      best[side].created = Math.min(best[side].created, created);
      best[side].run = Math.min(best[side].run, created + Number(times.runs.host.flat()[0]));
    }
  }
  return best;
}

const env = { LP_NUM_THREADS: '1', MESA_SHADER_CACHE_DISABLE: 'true' };
const driver = await openDriver('lavapipe', { validate: false, env, timeout: 30 });
const shaders = sample(process.env.DXL_SHARED ? corpusFiles() : fixtureFiles(), 8);
/** @type {Times[][]} */
const results = [];
for (const shader of shaders) {
  const ours = translate(shader, 'spirv');
  const theirs = STAGES.includes(ours.stage) && peerStage(shader, ours);
  try {
    if (theirs) results.push(await measure(driver, [ours, theirs]));
  } catch (error) {
    console.error(`left out: ${shader}: ${error}`);
  }
}
await driver.close();

console.log(`Pipelines on ${driver.device}, for ${results.length} of ${shaders.length} shaders`);
/** @type {[keyof Times, string][]} */
const rows = [
  ['created', 'until created'],
  ['run', 'until run once'],
];
for (const [key, title] of rows) {
  const [ours, theirs] = [0, 1].map((side) => results.reduce((sum, pair) => sum + pair[side][key], 0));
  const mean = Math.exp(results.reduce((sum, [a, b]) => sum + Math.log(a[key] / b[key]), 0) / results.length);
  console.log(
    `  ms ${title.padEnd(15)} ${ours.toFixed(0)} against vkd3d-shader's ${theirs.toFixed(0)}:`,
    `${(ours / theirs).toFixed(2)} of its time, and ${mean.toFixed(2)} by the geometric mean`,
  );
}
