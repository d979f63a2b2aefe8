// The choice of engine and of threads, as a user meets it. Expected values are worked out from the listings.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assemble } from '../support/command.mjs';
import { build, dxbcLift, fixtures, scratch } from '../support/judges.mjs';

const library = join(build, 'libdxbclift-native.so');
const engines = ['interpreter', 'auto', ...(existsSync(library) ? ['native'] : [])];
const attempt = (args, command = dxbcLift) => spawnSync(command, args, { cwd: scratch, encoding: 'utf8' });

function run(...args) {
  const { status, stdout, stderr } = attempt(['run', ...args]);
  assert.equal(status, 0, stderr);
  return stdout;
}

let made = 0;
const compute = (threads, declarations, body) =>
  assemble(
    `engines-${made++}.dxbc`,
    `cs_5_0\n${declarations}\ndcl_input vThreadID.x\ndcl_temps 2\ndcl_thread_group ${threads}, 1, 1\n${body}\nret\n`,
  );

function savedWords(shader, ...args) {
  run(shader, '--save', 'u0=words', ...args);
  const bytes = readFileSync(join(scratch, 'words'));
  return Array.from({ length: bytes.length / 4 }, (_, i) => bytes.readUInt32LE(4 * i));
}

test('every engine and number of threads draws one picture', () => {
  const picture = (...args) => {
    run(join(fixtures, 'sprite.ps_4_0.dxbc'), '--size', '300x230', '--extent', 't0=16x16', '--png', 'p.png', ...args);
    return readFileSync(join(scratch, 'p.png'));
  };
  const first = picture('--engine=interpreter', '--threads=1');
  for (const engine of engines) assert.ok(picture(`--engine=${engine}`, '--threads=3').equals(first), engine);
});

test('threads lose no atomic addition', () => {
  const shader = compute(
    8,
    'dcl_uav_raw u0',
    'and r0.x, vThreadID.x, l(1)\nishl r0.x, r0.x, l(2)\natomic_iadd u0, r0.x, l(3)',
  );
  for (const engine of engines) {
    const words = savedWords(shader, '--dispatch=20000', '--extent=u0=2', '--threads=4', `--engine=${engine}`);
    assert.deepEqual(words, [240000, 240000]);
  }
});

test('small groups that join in a batch keep their own IDs', () => {
  const body = 'imad r0.x, vThreadGroupID.x, l(65536), vThreadID.x\nstore_structured u0.x, vThreadID.x, l(0), r0.x';
  const shader = compute(3, 'dcl_uav_structured u0, 4\ndcl_input vThreadGroupID.x', body);
  const expected = Array.from({ length: 9000 }, (_, i) => Math.floor(i / 3) * 65536 + i);
  assert.deepEqual(savedWords(shader, '--dispatch=3000'), expected);
});

test('groups that depend on each other run in order', () => {
  const body = 'ld_raw r0.x, l(0), u0.xxxx\nimad r0.x, r0.x, l(3), vThreadID.x\nstore_raw u0.x, l(0), r0.x';
  let expected = 0;
  for (let i = 0; i < 20000; i++) expected = (Math.imul(expected, 3) + i) >>> 0;
  assert.deepEqual(savedWords(compute(1, 'dcl_uav_raw u0', body), '--dispatch=20000', '--extent=u0=1'), [expected]);
});

test('a local array keeps what each lane stores, beside shared memory of an odd size', () => {
  const declarations = 'dcl_uav_structured u0, 4\ndcl_tgsm_raw g0, 12\ndcl_indexableTemp x0[4], 1';
  const body = `store_raw g0.x, l(8), l(7)\nsync_g_t\nld_raw r1.x, l(8), g0.xxxx
    mov x0[0].x, vThreadID.x\nmov x0[1].x, r1.x\nmov x0[2].x, l(9)\nand r0.x, vThreadID.x, l(3)
    if_nz r0.x\nmov x0[2].x, l(5)\nendif\nushr r0.y, vThreadID.x, l(5)\nmov x0[r0.y + 2].x, l(1)
    mov r0.y, x0[r0.x + 0].x\nstore_structured u0.x, vThreadID.x, l(0), r0.y`;
  const expected = Array.from({ length: 64 }, (_, i) => [i, 7, i < 32 ? 1 : 5, i < 32 ? 0 : 1][i % 4]);
  for (const engine of engines) {
    const words = savedWords(compute(64, declarations, body), `--engine=${engine}`);
    assert.deepEqual(words, expected, engine);
  }
});

test('a switch sends whole blocks of lanes, and single lanes, to their cases', () => {
  const body = `ushr r0.x, vThreadID.x, l(4)\nult r0.y, vThreadID.x, l(70)\nmovc r0.x, r0.y, r0.x, vThreadID.x
    and r0.x, r0.x, l(3)\nswitch r0.x\ncase l(2)\nstore_structured u0.x, vThreadID.x, l(0), l(20)\nbreak
    case l(0)\nstore_structured u0.x, vThreadID.x, l(0), l(40)\nbreak
    default\nstore_structured u0.x, vThreadID.x, l(0), r0.x\nbreak\nendswitch`;
  const expected = Array.from({ length: 100 }, (_, i) => [40, 1, 20, 3][(i < 70 ? i >> 4 : i) % 4]);
  for (const engine of engines)
    assert.deepEqual(savedWords(compute(100, 'dcl_uav_structured u0, 4', body), `--engine=${engine}`), expected, engine);
});

test('lanes sample the texture of an array that each names, in whole blocks or one by one', () => {
  const shader = assemble(
    'engines-array.dxbc',
    `cs_5_1\ndcl_sampler S0[0:0], mode_default, space=0
    dcl_resource_texture2d (float,float,float,float) T0[0:2], space=0\ndcl_uav_structured U0[0:0], 4, space=0
    dcl_input vThreadID.x\ndcl_temps 1\ndcl_thread_group 96, 1, 1
    ushr r0.x, vThreadID.x, l(4)\nult r0.y, vThreadID.x, l(70)\nmovc r0.x, r0.y, r0.x, vThreadID.x
    udiv null, r0.x, r0.x, l(3)\nsample_l r0.x, l(0.5, 0.5, 0, 0), T0[r0.x + 0].xyzw, S0[0], l(0)
    ftou r0.x, r0.x\nstore_structured U0[0].x, vThreadID.x, l(0), r0.x\nret\n`,
  );
  const expected = Array.from({ length: 96 }, (_, i) => [5, 6, 7][(i < 70 ? i >> 4 : i) % 3]);
  const textures = ['--set=t0=5,0,0,0', '--set=t1=6,0,0,0', '--set=t2=7,0,0,0'];
  for (const engine of engines) assert.deepEqual(savedWords(shader, ...textures, `--engine=${engine}`), expected, engine);
});

test('a long loop ends with the right sum, or fails on the budget', () => {
  const body = `mov r0.xy, l(0, 0, 0, 0)\nloop\nuge r1.x, r0.x, cb0[0].x\nbreakc_nz r1.x\niadd r0.y, r0.y, r0.x
    iadd r0.x, r0.x, l(1)\nendloop\nstore_raw u0.x, l(0), r0.y`;
  const shader = compute(1, 'dcl_constantbuffer CB0[1], immediateIndexed\ndcl_uav_raw u0', body);
  for (const engine of engines) {
    const args = ['--extent=u0=1', `--engine=${engine}`, '--steps=400000'];
    assert.deepEqual(savedWords(shader, '--set=cb0=20000u', ...args), [(19999 * 20000) / 2]);
    const { status, stderr } = attempt(['run', shader, '--set=cb0=4000000000u', ...args]);
    assert.equal(status, 1);
    assert.match(stderr, /step budget/);
  }
});

test('verify takes an engine, and an unknown one is wrong usage', () => {
  const shader = join(fixtures, 'sprite.ps_4_0.dxbc');
  for (const engine of engines) assert.equal(attempt(['verify', shader, '--trials=3', `--engine=${engine}`]).status, 0);
  for (const verb of ['run', 'verify']) {
    const { status, stderr } = attempt([verb, shader, '--engine=gpu']);
    assert.equal(status, 2);
    assert.match(stderr, /interpreter, native or auto/);
  }
});

for (const [index, folder] of ['bin', 'libexec/dxbc-lift'].entries()) {
  test(`a command in ${folder} finds the native engine in the lib of its prefix`, () => {
    const prefix = join(scratch, `prefix-${index}`);
    for (const each of [folder, 'lib']) mkdirSync(join(prefix, each), { recursive: true });
    const command = join(prefix, folder, 'dxbc-lift');
    const args = ['run', join(fixtures, 'sunset.ps_5_0.dxbc'), '--engine=native'];
    copyFileSync(dxbcLift, command);
    if (existsSync(library)) copyFileSync(library, join(prefix, 'lib', 'libdxbclift-native.so'));
    const { status, stderr } = attempt(args, command);
    assert.equal(status, existsSync(library) ? 0 : 1, stderr);
    if (status) assert.match(stderr, /no native engine/);
  });
}
