// gpu.mjs [--only TITLE] [--flags FLAGS]: how long the machine's Vulkan device takes to run our SPIR-V and
// vkd3d-shader's, by timestamp queries. DXL_DEVICE names part of another device's name.
//
// Three sides take turns: ours, the peer's, and the peer's again, which shows the noise. A side's time is the median
// of all its runs, less the first of each turn. Before that, the two must give the same results on a small input.
import process from 'node:process';
import { fromTests, peerStage } from './peer.mjs';
import { workloads } from './workloads.mjs';

const { shared } = await fromTests('support/judges.mjs');
const { argument, only } = await fromTests('gpu/checks.mjs');
const { differences, observe, tolerance } = await fromTests('gpu/compare.mjs');
const { openDriver, translate } = await fromTests('gpu/driver.mjs');

const LEAST_DISTINCT_VALUES = 32;

const all = workloads(shared('corpus'));
const driver = await openDriver('vulkan', { validate: false });
const isSoftware = /llvmpipe|SwiftShader/.test(driver.device);
const { side, rounds, runs } = isSoftware ? { side: 1, rounds: 1, runs: 6 } : { side: 16, rounds: 3, runs: 41 };

/** Says how the results compare. Few distinct values would mean that the inputs give no real work. @param {any} request @param {any[]} stages */
async function compare(request, stages) {
  const results = [];
  for (const shader of stages) results.push(observe(request, await driver.run({ ...request, shader })));
  const [ours, theirs] = results;
  const values = Object.values(ours).flat();
  const different = differences(theirs, ours, tolerance.plain).length;
  if (!different && new Set(values.map(({ value }) => value)).size >= LEAST_DISTINCT_VALUES) return 'same';
  process.exitCode = 1;
  return different ? `${different} of ${values.length} DIFFER` : 'TRIVIAL';
}

/** The milliseconds of each stage. @param {any} request @param {any[]} stages */
async function measure(request, stages) {
  /** @type {number[][]} */
  const samples = stages.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < stages.length; turn++) {
      const index = (round + turn) % stages.length;
      const { times } = await driver.run({ ...request, shader: stages[index], runs, fresh: true, timesOnly: true });
      samples[index].push(...times.runs.device.slice(1));
    }
  }
  return samples.map((times) => times.sort((a, b) => a - b)[times.length >> 1]);
}

/** @param {string} title @param {(string | number)[]} cells */
function printRow(title, cells) {
  const text = cells.map((cell) => (typeof cell === 'number' ? cell.toFixed(3) : cell).padStart(12));
  console.log(title.padEnd(22), ...text);
}

console.log(`Time on ${driver.device}`);
printRow('', ['ours, ms', 'peer, ms', 'ours/peer', 'peer/peer', 'results']);
/** @type {number[][]} */
const ratios = [];
for (const { title, shader, request } of only(all, (/** @type {any} */ item) => item.title) ?? all) {
  const ours = translate(shader, 'spirv', argument('--flags')?.split(' '));
  const theirs = peerStage(shader, ours);
  if (!theirs) throw new Error(`vkd3d-compiler gives no valid SPIR-V for ${shader}`);
  const verdict = await compare(request(1), [ours, theirs]);
  const [own, peer, again] = await measure(request(side), [ours, theirs, theirs]);
  ratios.push([own / peer, again / peer]);
  printRow(title, [own, peer, own / peer, again / peer, verdict]);
}
await driver.close();

const mean = (/** @type {number} */ column) =>
  Math.exp(ratios.reduce((sum, row) => sum + Math.log(row[column]), 0) / ratios.length);
printRow('Geometric mean', ['', '', mean(0), mean(1)]);
