// How long lavapipe takes over our SPIR-V and over vkd3d-shader's, with its shader cache off.
//
// It creates a pipeline for each vertex, pixel and compute shader that both translate validly, and runs it once,
// since lavapipe leaves most of its compiling to the first run. Every descriptor is null. The sides take turns, and
// each figure is the best of all rounds. Under DXL_FULL=1 it takes the whole corpus, and otherwise a fixed sample.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';

/** The tests' modules have no types. @param {string} path @returns {Promise<any>} */
const fromTests = (path) => import(new URL(`../tests/${path}`, import.meta.url).href);
const { corpusFiles, fixtureFiles, sample, scratch } = await fromTests('support/judges.mjs');
const { openDriver, translate } = await fromTests('gpu/driver.mjs');
const { wordsOf } = await fromTests('gpu/words.mjs');

const ROUNDS = 2;
const STAGES = ['vertex', 'pixel', 'compute'];

/** @typedef {{created: number, run: number}} Times */

/** The peer chooses its own bindings and descriptor types, so they are read from its module. @param {string} text */
function bindingsOf(text) {
  /** @param {string} pattern */
  const find = (pattern) => new RegExp(pattern, 'm').exec(text)?.[1] ?? '';
  return [...text.matchAll(/OpDecorate (%\d+) Binding (\d+)/g)].map(([, id, binding]) => {
    const pointer = find(`${id} = OpVariable (%\\d+)`);
    const type = find(`${find(`${pointer} = OpTypePointer \\w+ (%\\d+)`)} = (.*)`);
    const [op, , dim, , , , sampled] = type.split(' ');
    const images = dim === 'Buffer' ? ['uniform-texel-buffer', 'storage-texel-buffer'] : ['sampled-image', 'storage-image'];
    const descriptor = { OpTypeSampler: 'sampler', OpTypeImage: images[Number(sampled) - 1] }[op] ?? 'uniform-buffer';
    return { slot: `b${binding}`, set: Number(find(`${id} DescriptorSet (\\d+)`)), binding: Number(binding), descriptor };
  });
}

/** The peer's stage in the form of ours, or undefined. @param {string} shader @param {any} ours */
function peerStage(shader, ours) {
  const path = join(scratch, 'peer.spv');
  const { status, error } = spawnSync('vkd3d-compiler', ['--strip-debug', '-o', path, shader]);
  if (error) throw new Error('this benchmark needs vkd3d-compiler');
  if (status !== 0 || spawnSync('spirv-val', ['--target-env', 'vulkan1.1', path]).status !== 0) return undefined;
  const text = spawnSync('spirv-dis', ['--raw-id', path], { encoding: 'utf8', maxBuffer: 1 << 28 }).stdout;
  return { ...ours, code: wordsOf(readFileSync(path)), bindings: bindingsOf(text) };
}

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
