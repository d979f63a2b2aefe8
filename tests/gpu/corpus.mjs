// corpus.mjs [DRIVER...] [--only PATH] [--flags FLAGS]: on seeded inputs and with no flag, each driver agrees with the
// executor on every pixel and compute shader of the corpus and the fixtures, but for what exceptions.tsv names.
// With --without-hints the drivers get each shader's bare graph, and only where that gives other code.
import process from 'node:process';
import { editedIr, withoutHints } from '../structure/listing.mjs';
import { corpusFiles, countOf, d3d9Files, dxilFiles, dxilFixtureFiles, fixtureFiles, isDxil, sample } from '../support/judges.mjs';
import { argument, nameOf, only, selected, Tally } from './checks.mjs';
import { differences, isConstant, observe, runToEnd, tolerance } from './compare.mjs';
import { assemble, lift, openDriver, reflect } from './driver.mjs';
import { causeOfError, explain, unusedPatterns } from './exceptions.mjs';
import { seededRequest, trials } from './seeded.mjs';

/**
 * lavapipe crashes when it is asked whether an image that is not sparse is resident. Debian 12's validation layer does
 * not know maximal reconvergence.
 */
function flagsFor({ target, device }, shader) {
  const ofDxil = target === 'wgsl' ? [] : ['--lacks', 'shaderMaximalReconvergence'];
  const lacks = target === 'spirv' && device.startsWith('llvmpipe') ? ['--lacks', 'shaderResourceResidency'] : [];
  return isDxil(shader) ? [...lacks, ...ofDxil] : lacks;
}

/** The waves of lavapipe, or of the usual GPU. The DXIL corpus indexes its unbounded ranges by the thread. */
function forDxil(shader) {
  const size = process.argv.includes('vulkan') ? 32 : 8;
  const { least = 4, most = 128 } = reflect(shader).spirv.waveSize ?? {};
  return { waveSize: size >= least && size <= most ? size : undefined, unboundedCount: 1200 };
}

/** Why seeded inputs cannot judge a shader, if they cannot. wide.mjs and waves.mjs have tests of these features. */
function obstacle(shader) {
  const { stage, spirv } = reflect(shader);
  if (spirv.bindings.some(({ slot }) => slot.endsWith(':heap'))) return 'left out: seeded inputs cannot lay out a heap';
  if (spirv.bindings.some((item) => item.written && item.shape.includes('ms'))) return 'left out: writes samples, which no runner reads back';
  if (shader.includes('typed_buffer_many_objects')) return 'left out: a seeded constant would index past its descriptors';
  const listing = stage === 'pixel' ? lift([shader, '--asm']) : '';
  if (/; SV_Barycentrics|call \S+ AttributeAtVertex/.test(listing)) return 'left out: the executor has no triangle to weigh';
  return /call \S+ Wave/.test(listing) ? 'left out: depends on which pixels share a wave' : undefined;
}

const extraFlags = argument('--flags')?.split(' ') ?? [];

/** The text of the bare graph, if the code from that is not the hinted graph's. */
function unhinted(shader) {
  const text = lift([shader, '--ir']).toString();
  const bare = withoutHints(text);
  const code = (target, input) => lift(['-', target, ...countOf(shader).flags], input);
  const differ = (target) => !code(target, text).equals(code(target, bare));
  return bare !== text && (differ('--spirv') || differ('--wgsl')) && editedIr(shader, withoutHints);
}

const sourceOf = process.argv.includes('--without-hints') ? unhinted : String;

const executor = await openDriver('executor');

/** The executor's observations, or nothing if the shader does not end on these inputs. */
async function expect(request) {
  const result = await runToEnd(executor, request);
  return result && observe(request, result);
}

/** A copy of the shader whose derivatives are all fine, if some are not. A driver may compute coarse ones so. */
function withFineDerivatives(shader) {
  if (shader.endsWith('.d3d9')) return undefined; // which cannot say so
  if (isDxil(shader)) return editedIr(shader, (text) => text.replace(/\b(dd[xy])_coarse\b/g, '$1_fine'));
  const listing = lift([shader, '--asm']).toString();
  const changed = listing.replace(/\b(deriv_rt[xy])(_coarse)?(?=(_sat)?\s)/g, '$1_fine');
  return changed === listing ? undefined : assemble(changed);
}

/** The differences that are left, and whether it took fine derivatives to be rid of others. */
async function compare(driver, { request, source, expected }) {
  const flags = [...flagsFor(driver, request.shader), ...countOf(request.shader).flags, ...extraFlags];
  const unguarded = flags.includes('--bounds-checks');
  const actual = observe(request, await driver.run({ ...request, shader: source, flags, unguarded }));
  const filters = Object.values(request.bind).some(({ filter }) => filter?.includes('LINEAR'));
  const relative = filters ? tolerance.filtered : tolerance.plain;
  const found = differences(expected, actual, relative);
  const shader = found.length && withFineDerivatives(request.shader);
  const isFine = shader && !differences(await expect({ ...request, shader }), actual, relative).length;
  return isFine ? { found: [], isFine } : { found };
}

async function judge({ driver, tally }, name, runs) {
  if (!runs.length) return tally.add('no trial ends', name);
  if (!Object.keys(runs[0].expected).length) {
    await driver.run({ ...runs[0].request, shader: runs[0].source, flags: countOf(runs[0].request.shader).flags });
    return tally.add('run, with no output to compare', name);
  }
  const results = [];
  for (const run of runs) results.push(await compare(driver, run));
  const excuse = explain(name, driver.name, Object.fromEntries(runs.map(({ trial }, i) => [trial.name, results[i].found])));
  if (excuse) return tally.add(excuse.cause, `${name}: ${excuse.example}`);
  if (isConstant(runs)) return tally.add('agree, on results that no trial changes');
  return results.some(({ isFine }) => isFine) ? tally.add('agree, with fine derivatives', name) : tally.add('agree');
}

/** The trials of a shader that end, with the executor's results. */
async function runsOf(shader, source) {
  const runs = [];
  for (const trial of trials) {
    const request = { ...seededRequest(shader, trial), ...(isDxil(shader) && forDxil(shader)) };
    const expected = await expect(request);
    if (expected) runs.push({ request, source, trial, expected });
  }
  return runs;
}

async function check(shader, judges) {
  const source = sourceOf(shader);
  if (!source || !['pixel', 'compute'].includes(reflect(shader).stage)) return;
  const name = nameOf(shader);
  const reason = isDxil(shader) && obstacle(shader);
  if (reason) return judges.forEach(({ tally }) => tally.add(reason, name));
  const runs = await runsOf(shader, source);
  for (const item of judges) {
    await judge(item, name, runs).catch((error) => item.tally.explain(name, error, causeOfError(name, item.driver.name, error)));
  }
}

const judges = [];
for (const name of selected(['lavapipe', 'dawn', 'naga'])) {
  judges.push({ driver: await openDriver(name), tally: new Tally(name) });
}
const all = [...corpusFiles(), ...fixtureFiles(), ...d3d9Files(), ...dxilFiles(), ...dxilFixtureFiles()];
const unused = only(all) ? [] : unusedPatterns(all.map(nameOf));
for (const pattern of unused) judges[0].tally.fail(`no shader fits the exception ${pattern}`);
const usual = sourceOf === unhinted ? [...sample(corpusFiles(), 10), ...fixtureFiles()] : sample(all, 40);
for (const shader of only(all) ?? usual) {
  await check(shader, judges).catch((error) => judges[0].tally.fail(`${nameOf(shader)}: ${error.message}`));
}
for (const { driver, tally } of judges) {
  tally.report();
  await driver.close();
}
await executor.close();
