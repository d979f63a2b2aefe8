// corpus.mjs [DRIVER...] [--only PATH] [--flags FLAGS]: on seeded inputs, each driver agrees with the executor on every
// pixel and compute shader of the corpus and the fixtures. exceptions.tsv accounts for those that do not.
import { readFileSync } from 'node:fs';
import { corpusFiles, fixtureFiles, sample } from '../support/judges.mjs';
import { argument, nameOf, only, selected, Tally } from './checks.mjs';
import { differences, isConstant, observe, runToEnd, tolerance } from './compare.mjs';
import { assemble, lift, openDriver, reflect } from './driver.mjs';
import { seededRequest, trials } from './seeded.mjs';

const JITTERS = 6;

/** lavapipe crashes when it is asked whether an image that is not sparse is resident. */
function flagsFor({ target, device }) {
  if (target === 'wgsl') return ['--exact'];
  return device.startsWith('llvmpipe') ? ['--lacks', 'shaderResourceResidency'] : [];
}

const extraFlags = argument('--flags')?.split(' ') ?? [];

const exceptions = readFileSync(new URL('exceptions.tsv', import.meta.url), 'utf8')
  .split('\n')
  .filter((line) => line && !line.startsWith('#'))
  .map((line) => line.split('\t'))
  .map(([shader, drivers, cause]) => ({ pattern: new RegExp(`^${shader}$`), drivers: drivers.split(','), cause }));

const executor = await openDriver('executor');

/** The executor's observations, or nothing if the shader does not end on these inputs. */
async function expect(request) {
  const result = await runToEnd(executor, request);
  return result && observe(request, result);
}

/** A copy of the shader whose derivatives are all fine, if some are not. A driver may compute coarse ones so. */
function withFineDerivatives(shader) {
  const listing = lift([shader, '--asm']).toString();
  const changed = listing.replace(/\b(deriv_rt[xy])(_coarse)?(?=(_sat)?\s)/g, '$1_fine');
  return changed === listing ? undefined : assemble(changed);
}

/** Returns the index in `verdicts` of the allowance that the trial needs, and throws if none will do. */
async function compare(driver, { request, trial, expected }) {
  const flags = [...flagsFor(driver), ...extraFlags];
  const unguarded = flags.includes('--bounds-checks');
  const actual = observe(request, await driver.run({ ...request, flags, unguarded }));
  const filters = Object.values(request.bind).some(({ filter }) => filter?.includes('LINEAR'));
  const relative = filters ? tolerance.filtered : tolerance.plain;
  if (!differences(expected, actual, relative).length) return 0;

  const fine = withFineDerivatives(request.shader);
  const shader = fine ?? request.shader;
  const centre = fine ? await expect({ ...request, shader }) : expected;
  const jittered = [];
  for (;;) {
    const found = differences(centre, actual, relative, jittered.filter(Boolean));
    if (!found.length) return jittered.length ? 2 : 1;
    if (jittered.length === JITTERS) {
      const [{ place, ...values }] = found;
      const count = `${found.length} of ${Object.values(expected).flat().length} values differ`;
      throw new Error(`${trial.name} trial: ${count}; ${place} is ${values.actual}, not ${values.expected}`);
    }
    jittered.push(await expect({ ...seededRequest(request.shader, trial, jittered.length + 1), shader }));
  }
}

const verdicts = ['agree', 'agree, with fine derivatives', 'agree, given their conditioning'];

async function judge({ driver, tally }, name, runs) {
  if (!runs.length) return tally.add('no trial ends', name);
  if (!Object.keys(runs[0].expected).length) {
    await driver.run(runs[0].request);
    return tally.add('run, with no output to compare', name);
  }
  let worst = 0;
  for (const run of runs) worst = Math.max(worst, await compare(driver, run));
  return tally.add(isConstant(runs) ? 'agree, on results that no trial changes' : verdicts[worst], worst && name);
}

/** The trials of a shader that end, with the executor's results. */
async function runsOf(shader) {
  const runs = [];
  for (const trial of trials) {
    const request = seededRequest(shader, trial);
    const expected = await expect(request);
    if (expected) runs.push({ request, trial, expected });
  }
  return runs;
}

async function check(shader, judges) {
  if (!['pixel', 'compute'].includes(reflect(shader).stage)) return;
  const name = nameOf(shader);
  const runs = await runsOf(shader);
  for (const item of judges) {
    const exception = exceptions.find((row) => row.pattern.test(name) && row.drivers.includes(item.driver.name));
    await judge(item, name, runs).catch((error) => item.tally.explain(name, error, exception?.cause));
  }
}

const judges = [];
for (const name of selected(['lavapipe', 'dawn', 'naga'])) {
  judges.push({ driver: await openDriver(name), tally: new Tally(name) });
}
const all = [...corpusFiles(), ...fixtureFiles()];
for (const shader of only(all) ?? sample(all, 40)) {
  await check(shader, judges).catch((error) => judges[0].tally.fail(`${nameOf(shader)}: ${error.message}`));
}
for (const { driver, tally } of judges) {
  tally.report();
  await driver.close();
}
await executor.close();
