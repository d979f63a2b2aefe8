// typed-buffers.mjs [DRIVER...] [--only PATH]: with --typed-buffers, both targets stay valid and compute what they do
// without it from the same bytes, and members lie where Microsoft's reflection says.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { fixture, nameOf, only, selected, Tally } from '../../gpu/checks.mjs';
import { differences, observe, tolerance } from '../../gpu/compare.mjs';
import { lift, openDriver, reflect } from '../../gpu/driver.mjs';
import { seededRequest, trials } from '../../gpu/seeded.mjs';
import { corpusFiles, countOf, dxbcLift, fixtureFiles, sample, scratch, source } from '../../support/judges.mjs';

const flags = ['--typed-buffers'];
const all = [...corpusFiles(), ...fixtureFiles()];
const shaders = only(all) ?? [...new Set([fixture('packing.cs_5_0'), ...sample(all, 60)])];
const script = (name, args, options) => spawnSync(join(source, 'scripts', name), args, options);

/** Writes both translations for the validators, and returns whether the option changed either. */
function translateBoth(path, index) {
  const changes = ['spirv', 'wgsl'].map((target) => {
    const [raw, typed] = [['--no-typed-buffers'], flags].map((more) => spawnSync(dxbcLift, [path, `--${target}`, ...countOf(path).flags, ...more], { maxBuffer: Infinity }));
    assert.equal(typed.status, raw.status, `${path}: ${typed.stderr}`);
    if (typed.stdout.equals(raw.stdout)) return false;
    writeFileSync(join(scratch, `${index}.${target === 'wgsl' ? 'wgsl' : 'spv'}`), typed.stdout);
    return true;
  });
  return changes.includes(true);
}

/** Size and alignment in bytes, by WGSL's rules, and for a struct the offset of each member. */
function layoutOf(code, type) {
  const [, element, count] = type.match(/^array<(.*), (\d+)>$/) ?? [];
  const roundUp = (size, to) => Math.ceil(size / to) * to;
  if (element) {
    const { size, align } = layoutOf(code, element);
    return { size: count * roundUp(size, align), align };
  }
  if (/^mat\dx4f$/.test(type)) return { size: 16 * type[3], align: 16 };
  if (/^vec\d[fiu]$/.test(type)) return { size: 4 * type[3], align: type[3] === '2' ? 8 : 16 };
  if (/^[fiu]32$/.test(type)) return { size: 4, align: 4 };
  const layout = { size: 0, align: 4, offsets: new Map() };
  const [, body] = code.match(new RegExp(`^struct ${type} \\{\\n([^}]*)\\}`, 'm'));
  for (const [, name, memberType] of body.matchAll(/(\w+): (.*),\n/g)) {
    const { size, align } = layoutOf(code, memberType);
    layout.offsets.set(name, roundUp(layout.size, align));
    layout.size = layout.offsets.get(name) + size;
    layout.align = Math.max(layout.align, align);
  }
  return { ...layout, size: roundUp(layout.size, layout.align) };
}

/** Compares the variables that keep their names, or that of their first component, and returns how many those are. */
function checkOffsets() {
  const paths = fixtureFiles().filter((path) => /\.[cpv]s_[45]_0/.test(path));
  const { status, stdout } = script('fxc', ['reflect', ...paths], { encoding: 'utf8' });
  if (status === 77) process.exit(77);
  let count = 0;
  for (const section of stdout.split('==> ').slice(1)) {
    const path = section.slice(0, section.indexOf('\n')).trim();
    const code = String(spawnSync(dxbcLift, [path, '--wgsl', ...countOf(path).flags, ...flags]).stdout);
    for (const [, buffer, name, offset] of section.matchAll(/^variable\t\$?(\w+)\t(\w+)\t(\d+)/gm)) {
      if (!code.includes(`var<uniform> ${buffer}: ${buffer}_type`)) continue;
      const { offsets } = layoutOf(code, `${buffer}_type`);
      const found = offsets.get(name) ?? offsets.get(`${name}_x`);
      if (found !== undefined) assert.equal(found, Number(offset), `${nameOf(path)}: ${buffer}.${name}`);
      count += found !== undefined;
    }
  }
  return count;
}

// lavapipe crashes on a residency query of an ordinary image.
const plain = ['--lacks', 'shaderResourceResidency'];

// What may differ from one run to the next, whatever the options.
const unsteady = { 'dxdecompiler/compute': 'reads shared memory that it never wrote, and its atomics race' };

async function compare(driver, shader) {
  for (const trial of trials.slice(0, 2)) {
    const request = seededRequest(shader, trial);
    const raw = observe(request, await driver.run({ ...request, flags: [...plain, '--no-typed-buffers'] }));
    const typed = observe(request, await driver.run({ ...request, flags: [...plain, ...flags] }));
    assert.deepEqual(differences(raw, typed, tolerance.plain).slice(0, 1), []);
  }
}

/** A driver cannot be stopped, so it gets only what ends on the executor. */
async function ends(executor, shader) {
  try {
    for (const trial of trials.slice(0, 2)) await executor.run({ ...seededRequest(shader, trial), stepBudget: 100_000 });
    return true;
  } catch (error) {
    if (error.endless) return false;
    throw error;
  }
}

const packing = String(lift([fixture('packing.cs_5_0'), '--wgsl', ...flags]));
for (const part of ['* Scene.by_rows', 'Globals.bias_y', 'Scene.sun_reach', 'Placed.early', 'Scene.lamps[']) {
  assert(packing.includes(part), `${part} is missing from:\n${packing}`);
}
const changed = shaders.filter(translateBoth);
const { status } = script('validate', [scratch], { stdio: 'inherit' });
if (status) process.exit(status);
console.log(`${changed.length} of ${shaders.length} shaders have typed buffers, and are valid`);

const executor = await openDriver('executor');
const runnable = [];
for (const path of changed) {
  if (['pixel', 'compute'].includes(reflect(path).stage) && (await ends(executor, path))) runnable.push(path);
}
await executor.close();
for (const name of selected(['lavapipe', 'dawn', 'naga'])) {
  const driver = await openDriver(name);
  const tally = new Tally(name);
  for (const path of runnable) {
    await compare(driver, path).then(
      () => tally.add('the same'),
      (error) => tally.explain(nameOf(path), error, unsteady[nameOf(path)]),
    );
  }
  tally.report();
  await driver.close();
}

const offsets = checkOffsets();
assert(offsets > 50, `only ${offsets} members were compared`);
console.log(`${offsets} members lie where D3DReflect says`);
