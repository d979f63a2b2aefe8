// corpus.mjs [DRIVER...] [--only PATH]: on seeded inputs, each driver agrees with the executor on every pixel and
// compute shader of the corpus and the fixtures. exceptions.tsv accounts for those that do not.
import { readFileSync } from 'node:fs';
import { corpusFiles, fixtureFiles, sample } from '../support/judges.mjs';
import { only, selected, Tally } from './checks.mjs';
import { differences, observe, tolerance } from './compare.mjs';
import { openDriver, reflect } from './driver.mjs';
import { seededRequest, trials } from './seeded.mjs';

const JITTERS = 6;

// lavapipe breaks out of a loop after 65,535 iterations.
const STEP_BUDGET = 100000;

const exceptions = readFileSync(new URL('exceptions.tsv', import.meta.url), 'utf8')
  .split('\n')
  .filter((line) => line && !line.startsWith('#'))
  .map((line) => line.split('\t'))
  .map(([shader, drivers, cause]) => ({ shader, drivers: drivers.split(','), cause }));

const executor = await openDriver('executor');

/** The executor's observations, or nothing if the shader does not end on these inputs. */
async function expect(request) {
  try {
    return observe(request, await executor.run({ ...request, stepBudget: STEP_BUDGET }));
  } catch (error) {
    if (error.endless) return undefined;
    throw error;
  }
}

/** Returns whether the trial needed the allowance for ill-conditioned results, and throws if that did not do. */
async function compare(driver, { request, trial, expected }) {
  const flags = driver.target === 'wgsl' ? ['--exact'] : [];
  const actual = observe(request, await driver.run({ ...request, flags }));
  const filters = Object.values(request.bind).some(({ filter }) => filter?.includes('LINEAR'));
  const relative = filters ? tolerance.filtered : tolerance.plain;
  const jittered = [];
  for (;;) {
    const found = differences(expected, actual, relative, jittered.filter(Boolean));
    if (!found.length) return jittered.length > 0;
    if (jittered.length === JITTERS) {
      const [{ place, ...values }] = found;
      const count = `${found.length} of ${Object.values(expected).flat().length} values differ`;
      throw new Error(`${trial.name} trial: ${count}; ${place} is ${values.actual}, not ${values.expected}`);
    }
    jittered.push(await expect(seededRequest(request.shader, trial, jittered.length + 1)));
  }
}

async function judge({ driver, tally }, shader, runs) {
  const name = shader.replace(/^.*\/(corpus|data)\/|\.dxbc$/g, '');
  const exception = exceptions.find((item) => item.shader === name && item.drivers.includes(driver.name));
  if (!runs.length) return tally.add('no trial ends', name);
  if (!Object.keys(runs[0].expected).length) return tally.add('no output to compare', name);
  try {
    let loose = false;
    for (const run of runs) loose = (await compare(driver, run)) || loose;
    tally.add(loose ? 'agree, given their conditioning' : 'agree', loose && name);
  } catch (error) {
    tally.explain(driver, name, error, exception?.cause);
  }
}

const judges = [];
for (const name of selected(['lavapipe', 'dawn', 'naga'])) {
  judges.push({ driver: await openDriver(name), tally: new Tally(name) });
}
const all = [...corpusFiles(), ...fixtureFiles()];
for (const shader of only(all) ?? sample(all, 40)) {
  if (!['pixel', 'compute'].includes(reflect(shader).stage)) continue;
  const runs = [];
  for (const trial of trials) {
    const request = seededRequest(shader, trial);
    const expected = await expect(request);
    if (expected) runs.push({ request, trial, expected });
  }
  for (const item of judges) await judge(item, shader, runs);
}
for (const { driver, tally } of judges) {
  tally.report();
  await driver.close();
}
await executor.close();
