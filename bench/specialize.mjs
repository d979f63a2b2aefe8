// What stating the constants that steer a shader saves: in SPIR-V, and in lavapipe's time with its shader cache off.
//
// A time runs until the pipeline has been run once, since lavapipe leaves most of its compiling to the first run. The
// two variants take turns, and each figure is the best of all rounds.
import process from 'node:process';

/** The tests' modules have no types. @param {string} path @returns {Promise<any>} */
const fromTests = (path) => import(new URL(`../tests/${path}`, import.meta.url).href);
const { corpusFiles, fixtures, sample } = await fromTests('support/judges.mjs');
const { openDriver, reflect, translate } = await fromTests('gpu/driver.mjs');

const env = { LP_NUM_THREADS: '1', MESA_SHADER_CACHE_DISABLE: 'true' };
const driver = await openDriver('lavapipe', { validate: false, env, timeout: 30 });

/** @typedef {{bytes: number, created: number, run: number}} Cost */

/**
 * @param {string} shader @param {string[]} constants @param {number} rounds
 * @returns {Promise<Cost[]>} of the general shader, and then of the specialized one
 */
async function measure(shader, constants, rounds) {
  const stages = [[], constants.flatMap((constant) => ['--specialize', constant])].map((flags) => translate(shader, 'spirv', flags));
  const costs = stages.map(({ code }) => ({ bytes: code.byteLength, created: Infinity, run: Infinity }));
  for (let round = 0; round < rounds; round++) {
    for (const [side, cost] of costs.entries()) {
      const { times } = await driver.run({ shader: stages[side], fresh: true, timesOnly: true });
      cost.created = Math.min(cost.created, Number(times.pipeline.host));
      cost.run = Math.min(cost.run, Number(times.pipeline.host) + Number(times.runs.host.flat()[0]));
    }
  }
  return costs;
}

/** @param {string} title @param {Cost[][]} pairs */
function report(title, pairs) {
  /** @param {keyof Cost} key */
  const ratio = (key) => {
    const [general, special] = [0, 1].map((side) => pairs.reduce((sum, pair) => sum + pair[side][key], 0));
    return `${(special / general).toFixed(2)} of ${general.toFixed(key === 'bytes' ? 0 : 1)}`;
  };
  console.log(`${title}: ${ratio('bytes')} bytes; ${ratio('created')} ms until created, ${ratio('run')} ms until run once`);
}

console.log(`Specialized over general, on ${driver.device}`);
const plain = ['shape=0', 'fill=0', 'effects=0', 'light_count=0'];
report('  the uber-shader as a solid box', [await measure(`${fixtures}/uber.ps_5_0.dxbc`, plain, 10)]);

if (process.env.DXL_SHARED) {
  const pairs = [];
  for (const shader of corpusFiles()) {
    const { stage, spirv } = reflect(shader);
    const constants = spirv.steeringWords.map((/** @type {{name: string}} */ { name }) => `${name}=0`);
    if (constants.length && ['vertex', 'pixel', 'compute'].includes(stage)) pairs.push({ shader, constants });
  }
  const costs = [];
  for (const { shader, constants } of sample(pairs, 4)) {
    try {
      costs.push(await measure(shader, constants, 2));
    } catch (error) {
      console.error(`left out: ${shader}: ${error}`);
    }
  }
  report(`  ${costs.length} of the ${pairs.length} corpus shaders that branch on constants, each such word 0`, costs);
}
await driver.close();
