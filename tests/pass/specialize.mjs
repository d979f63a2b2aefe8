// specialize.mjs [DRIVER...]: stated constants and classes, by name, on the executor, the drivers and the validators.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fixture, runOnDrivers } from '../gpu/checks.mjs';
import { assemble, lift, reflect } from '../gpu/driver.mjs';
import { asFloats, floatBits, range } from '../gpu/words.mjs';
import { corpusFiles, countOf, dxbcLift, sample, scratch, source } from '../support/judges.mjs';

const each = (flag, entries) => entries.flatMap((entry) => [flag, entry]);
const wgsl = (shader, flags) => String(lift([shader, '--wgsl', ...flags]));

// ---- What goes ----

const uber = fixture('uber.ps_5_0');
const plain = each('--specialize', ['shape=0', 'fill=0', 'effects=0', 'light_count=0']);
const slots = (flags) => reflect(uber, flags).spirv.bindings.map(({ slot }) => slot);
assert.doesNotMatch(wgsl(uber, plain).replace(/\/\/.*/g, ''), /\b(if|switch|loop|while|texture_2d)\b/);
assert(lift([uber, '--spirv', ...plain]).length <= 0.35 * lift([uber, '--spirv']).length);
assert.deepEqual(slots(plain), ['b0']);
assert.deepEqual(slots([...plain, '--keep-layout']), slots([]));
assert.deepEqual(
  reflect(uber).spirv.steeringWords.map(({ name }) => name),
  // shape, fill, effects, light_count, stop_count, and is_spot of each light, since fxc unrolls their loop
  ['cb0[0].x', 'cb0[0].y', 'cb0[0].z', 'cb0[0].w', 'cb0[6].w', ...range(4).map((i) => `cb1[${16 + 3 * i}].w`)],
);

const pixel = (code) =>
  assemble(`ps_5_0\ndcl_constantbuffer cb0[2], immediateIndexed\ndcl_input_ps linear v0\ndcl_output o0\ndcl_temps 2\n${code}\nret`);
const folds = {
  'a decisive operand': ['lt r0.x, v0.x, v0.y\n and r0.x, r0.x, cb0[0].x\n discard_nz r0.x', 0, /discard/],
  'one component of a comparison': ['ieq r0.xy, cb0[0].xyxx, l(1, 1, 0, 0)\n discard_nz r0.x\n mov o0, r0.y', 0, /discard/],
  'a select': ['sqrt r0, v0\n movc o0, cb0[0].xxxx, v0, r0', 1, /sqrt/],
  'the code after an exit': ['retc_nz cb0[0].x\n sqrt o0, v0', 1, /sqrt/],
  'a flag that only dead code in a loop sets': [
    `mov r0, cb0[0].xxxx
     loop
       breakc_nz v0.x
       if_nz r0.x
         mov r0.y, l(1)
       endif
       mov r0.x, r0.y
     endloop
     if_nz r0.x
       sqrt o0, v0
     endif`,
    0,
    /sqrt/,
  ],
};
for (const [title, [code, value, gone]] of Object.entries(folds)) {
  const shader = pixel(code);
  assert.match(wgsl(shader, []), gone, title);
  assert.doesNotMatch(wgsl(shader, ['--specialize', `cb0[0].x=${value}`]), gone, title);
}

// An index that folds to a register past the declaration still reads what is bound, and no further.
const indexed = pixel('mov r0.x, cb0[0].x\n mov o0, cb0[r0.x + 1]');
assert.match(wgsl(indexed, ['--specialize', 'cb0[0].x=7', '--bound-size', 'b0=256']), /cb0\[8\]/);
assert.doesNotMatch(wgsl(indexed, ['--specialize', 'cb0[0].x=7', '--bound-size', 'b0=128']), /cb0/);

const writer = assemble(`cs_5_0
  dcl_constantbuffer cb0[2], immediateIndexed
  dcl_uav_typed_texture2d (float,float,float,float) u0
  dcl_thread_group 1, 1, 1
  if_nz cb0[0].x
    store_uav_typed u0.xyzw, l(0, 0, 0, 0), cb0[1].xyzw
  endif
  ret`);
assert.match(wgsl(writer, ['--specialize', 'cb0[0].x=0', '--keep-layout']), /rgba32float/);
for (const stage of ['hs', 'ds']) {
  const shader = fixture(`tessellation-quad.${stage}_5_0`);
  const stated = each('--specialize', range(6).map((reg) => `cb0[${reg}]=0,0,0,0`));
  const hasConstants = (flags) => reflect(shader, flags).wgsl.bindings.some(({ slot }) => slot === 'b0');
  assert.deepEqual([[], stated, [...stated, '--keep-layout']].map(hasConstants), [true, false, true]);
}
assert.throws(() => wgsl(writer, ['--format', 'u0=R32_UINT']), /texels of another type/);

// ---- Names ----

const byRegister = each('--specialize', ['cb0[1]=0x3f800000,0x3f000000,0x0,0x3f800000', 'cb0[4].y=0x40000000']);
assert.equal(wgsl(uber, each('--specialize', ['fill_color=1,0.5,0,1', 'Style.half_size.y=2'])), wgsl(uber, byRegister));
assert.equal(wgsl(uber, ['--specialize', 'stops[0].color.a=1']), wgsl(uber, ['--specialize', 'cb1[0].w=1.0']));
const ranged = fixture('bindless.ps_5_1');
const overridden = (name) => reflect(ranged, ['--override', name]).spirv;
assert.doesNotThrow(() => overridden('materials[3].tint'));
assert.throws(() => overridden('materials[4].tint'), /within its range/);
for (const [flag, message] of [
  ['shape=0.5', /declared as an integer/],
  ['half_size=1,2,3', /more values/],
  ['stops[8].at=1', /outside the array/],
  ['stops.at=1', /needs an index/],
  ['half_size.z=1', /no such component/],
]) {
  assert.throws(() => wgsl(uber, ['--specialize', flag]), message);
}
assert.match(String(spawnSync(dxbcLift, [uber, '--specialize', 'shap=1']).stderr), /note: .* no constant named shap/);

// ---- sin(x) + (1 + 2) ----

const nodes = fixture('nodes.cs_5_0');
const graph = { left: 'Sine', first: 'one', second: 'two', outer: 'Add', inner: 'Add' };
const classes = Object.entries(graph).map((entry) => entry.join('='));
const xs = Float32Array.from(range(100), (i) => (i - 50) / 16);
const constants = floatBits([1, 0, 0, 0, 2, 0, 0, 0]);

function assertGraph(values) {
  assert.equal(values.length, xs.length);
  xs.forEach((x, i) => assert(Math.abs(values[i] - (Math.sin(x) + 3)) <= 1e-5, `at ${x}: ${values[i]}`));
}

/** What the host binds for `graph`, from reflection alone. */
function records() {
  const { classLinkage, layouts } = reflect(nodes);
  const { record, types, instances, choices } = classLinkage;
  const words = new Uint32Array((Object.keys(graph).length * record.size) / 4);
  for (const [name, bound] of Object.entries(graph)) {
    const slot = layouts.flatMap(({ members }) => members).find((member) => member.name === name).offset;
    const instance = instances.find((item) => item.name === bound);
    const type = instance?.type ?? types.findIndex((item) => item.name === bound);
    const choice = choices.find((item) => item.type === type && slot >= item.firstSlot && slot < item.firstSlot + item.slots);
    words[(slot * record.size + record.functionTable) / 4] = choice.functionTable;
    words[(slot * record.size + record.constantOffset) / 4] = instance?.constantOffset ?? 0;
  }
  return { data: [words] };
}

async function runGraph(driver, stated) {
  const bind = { b0: { data: [constants] }, u0: { stride: 4, data: [floatBits(xs)] } };
  if (stated.length < classes.length) bind['class-instances'] = records();
  assertGraph(asFloats((await driver.run({ shader: nodes, flags: each('--class', stated), bind })).after.u0.words));
}

const switches = (stated) => wgsl(nodes, each('--class', stated)).match(/\bswitch\b/g)?.length ?? 0;
assert.deepEqual([switches([]), switches(classes.slice(0, 2)), switches(classes)], [5, 3, 0]);
assert.throws(() => wgsl(nodes, ['--class', 'left=Add']), /no class that left can take/);

// The index of an instance's constant is known only once its class is, and then shows that 1 and 2 are floats.
assert.match(wgsl(nodes, [...each('--class', classes), ...each('--specialize', ['cb0[0].x=1', 'cb0[1].x=2'])]), /\b3\.0\b/);
assert.match(wgsl(nodes, [...each('--class', classes), '--override', 'cb0[0].x']), /override \w+: f32/);
// A class that replaces an instance takes its data from the host again.
assert.match(wgsl(nodes, each('--class', [...classes, 'first=Constant'])), /class_instances/);

for (const flag of ['--class', '--specialize-class']) {
  const [before, after] = ['x.bin', 'y.bin'].map((name) => join(scratch, name));
  writeFileSync(before, xs);
  lift(['run', nodes, ...each(flag, classes), '--set', 'cb0=1.0,0,0,0,2.0', '--buffer', `u0=${before}`, '--save', `u0=${after}`]);
  assertGraph(new Float32Array(Uint8Array.from(readFileSync(after)).buffer));
}

await runOnDrivers({
  everywhere: {
    'dispatched at run time': (driver) => runGraph(driver, []),
    'partly devirtualized': (driver) => runGraph(driver, classes.slice(0, 2)),
    devirtualized: (driver) => runGraph(driver, classes),
  },
});

// ---- Any words of any shader give valid code ----

const WORDS = ['0x0', '0x1', '0x2', '0x3', '0x20', '0xffffffff', '0x80000000', '0x3f800000', '0xbf000000', '0x7f800000', '0x7fc00000', '0x7f7fffff'];
let seed = 1;
const below = (count) => ((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) >>> 8) % count;

function randomFlags(path, flag) {
  const buffers = reflect(path).spirv.bindings.filter(({ slot }) => /^b\d/.test(slot));
  const share = 1 + below(4);
  return buffers.flatMap(({ slot, size }) =>
    range(Math.min(size / 4, 256))
      .filter(() => below(4) < share)
      .map((word) => `c${slot}[${word >> 2}].${'xyzw'[word & 3]}`)
      .flatMap((name) => [flag, flag === '--override' ? name : `${name}=${WORDS[below(WORDS.length)]}`]),
  );
}

const folder = join(scratch, 'specialized');
mkdirSync(folder);
let checked = 0;
for (const [index, path] of sample(corpusFiles(), 8).entries()) {
  const flags = randomFlags(path, '--specialize');
  if (!flags.length) continue;
  checked++;
  for (const [name, chosen] of Object.entries({ stated: flags, overridden: randomFlags(path, '--override').slice(0, 400) })) {
    for (const extension of reflect(path).wgsl.error ? ['spv'] : ['spv', 'wgsl'])
      lift([path, ...countOf(path).flags, ...chosen, '-o', join(folder, `${index}-${basename(path)}.${name}.${extension}`)]);
  }
}
assert(checked > 20);
assert.equal(spawnSync(join(source, 'scripts', 'validate'), [folder], { stdio: 'inherit' }).status, 0);
console.log(`${checked} corpus shaders validate with random words stated, and overridden`);
