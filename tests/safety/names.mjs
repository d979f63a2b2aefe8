// Gives every name in the fixtures' RDEF, signatures and class linkage a hostile text, and runs each command on them.
import assert from 'node:assert/strict';
import { Buffer } from 'node:buffer';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { TextDecoder } from 'node:util';
import * as pack from '../archive/pack.mjs';
import { dxbcLift, sample, skip, source } from '../support/judges.mjs';

const { cat, fixture, fileOf, folderOf } = pack;
const utf8 = (text) => Buffer.from(text).toString('latin1');

// Each is a string of bytes, for: a terminal; WGSL, which has more line breaks than most; JSON and printf; and UTF-8.
const payloads = [
  `\x1b[2J\x1b]0;x\x07\r\b\x9b2J${utf8('\u009b')}\x7f\nINJECTED`,
  `: f32; } */ /* fn main() { // ${utf8('\u2028\u0085')}\v\fINJECTED`,
  '", "injected": {"\\", \\u0000 %s%n \\',
  `\xff\xc0\x80\xed\xa0\x80${utf8('é😀')}\xe2`,
];
const everything = payloads.join('');
const awkward = ['', '_', '__a', '1', 'var', 'main', 'vec4f', 'select', 'in', 'v1', 'Output', 'x'.repeat(1024)];
const shaders = ['material.ps_5_0', 'skinning.vs_5_0', 'linkage.ps_5_0', 'particles-simulate.cs_5_0', 'shadow.ps_5_0'];

/** Appends each new name to its chunk, and points at it every word that pointed at the old one. */
function renameInChunk(chunk, rename) {
  const parts = [Buffer.from(chunk)];
  let end = chunk.length;
  for (let at = 0; at + 4 <= chunk.length; at += 4) {
    const offset = chunk.readUInt32LE(at);
    const name = /^[A-Za-z$][\w$]{2,}(?=\0)/.exec(chunk.toString('latin1', offset, offset + 100))?.[0];
    const startsName = offset > 32 && name && !/\w/.test(chunk.toString('latin1', offset - 1, offset));
    if (!startsName) continue;
    parts[0].writeUInt32LE(end, at);
    parts.push(cat(rename(name), '\0'));
    end += parts.at(-1).length;
  }
  return pack.pad(cat(parts), 4);
}

function renamed(name, rename) {
  const bytes = fixture(name);
  const chunks = Array.from({ length: bytes.readUInt32LE(28) }, (_, i) => {
    const at = bytes.readUInt32LE(32 + 4 * i);
    const tag = bytes.toString('latin1', at, at + 4);
    const chunk = bytes.subarray(at + 8, at + 8 + bytes.readUInt32LE(at + 4));
    return [tag, /RDEF|IFCE|SG/.test(tag) ? renameInChunk(chunk, rename) : chunk];
  });
  return pack.container(...chunks);
}

const around = (payload) => (name) => payload + name + payload;

/** Decodes what a terminal would get, which must be lines of UTF-8 that no name has started. */
function assertHarmless(bytes) {
  const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  assert.doesNotMatch(text, /[^\P{Cc}\n]|^INJECTED/mu);
  return text;
}

function run(args, statuses = [0]) {
  const { status, stdout, stderr } = spawnSync(dxbcLift, args);
  const error = assertHarmless(stderr);
  assert.ok(statuses.includes(status), `${args[0]} gives ${status}: ${error}`);
  return { out: assertHarmless(stdout), error };
}

function parseJson(text) {
  return JSON.parse(text, (key, value) => {
    assert.notEqual(key, 'injected');
    return value;
  });
}

const written = folderOf();

function writeCode(path) {
  const stem = join(written, String(readdirSync(written).length));
  const codes = [[], ['--typed-buffers']].map((flags) => run([path, '--wgsl', ...flags]).out);
  codes.forEach((code, i) => writeFileSync(`${stem}-${i}.wgsl`, code));
  run([path, '--debug-names', '--typed-buffers', '-o', `${stem}.spv`]);
  return codes;
}

test('in WGSL, whatever is no letter or digit counts as an underscore', () => {
  const tame = everything.replace(/[^A-Za-z0-9]/g, '_');
  for (const shader of shaders) {
    const codes = writeCode(fileOf(renamed(shader, around(everything))));
    assert.deepEqual(codes, writeCode(fileOf(renamed(shader, around(tame)))));
    for (const payload of payloads.slice(1)) {
      const [code] = writeCode(fileOf(renamed(shader, around(payload))));
      assert.doesNotMatch(code, /[^ -~\n]|["\\]|\/\*|\bINJECTED\b/);
      assert.equal(code.match(/fn main/g).length, 1);
    }
  }
});

test('the judges accept those, and shaders in which everything has one awkward name', () => {
  awkward.forEach((name, i) => {
    const turned = [...shaders.slice(i % shaders.length), ...shaders.slice(0, i % shaders.length)];
    for (const shader of sample(turned, 3)) writeCode(fileOf(renamed(shader, () => name)));
  });
  const { status, stdout } = spawnSync(join(source, 'scripts', 'validate'), [written], { encoding: 'utf8' });
  if (status === 77) skip('a judge is missing');
  assert.equal(status, 0, stdout);
});

test('reflection is JSON that holds the names as they are', () => {
  for (const payload of payloads.slice(1, 3)) {
    const { out } = run([fileOf(renamed(shaders[0], around(payload))), '--reflect']);
    const expected = Buffer.from(around(payload)('TEXCOORD'), 'latin1').toString();
    assert.ok(JSON.stringify(parseJson(out)).includes(JSON.stringify(expected)));
  }
  for (const shader of shaders) parseJson(run([fileOf(renamed(shader, around(everything))), '--reflect']).out);
});

test('listings are harmless, and read back', () => {
  for (const shader of [...shaders, 'tessellation-quad.hs_5_0', 'geometry-streams.gs_5_0']) {
    const path = fileOf(renamed(shader, around(everything)));
    const { out: ir } = run([path, '--ir']);
    assert.equal(run([fileOf(ir), '--ir']).out, ir);
    const again = join(folderOf(), 'again.dxbc');
    const { out: listing } = run([path, '--asm']);
    run(['assemble', fileOf(listing), '-o', again]);
    const code = (text) => text.replace(/^\/\/.*\n/gm, '');
    assert.equal(code(run([again, '--asm']).out), code(listing));
  }
});

test('errors and notes that quote a name are harmless', () => {
  const vertex = fileOf(renamed('material.vs_5_0', around(everything)));
  const pixel = fileOf(renamed('material.ps_5_0', around(`${everything}.`)));
  for (const flags of [[], ['--by-semantic']]) {
    const folder = folderOf();
    const { error } = run(['link', vertex, pixel, '--wgsl', '-o', folder, ...flags], [0, 1]);
    if (flags.length) assert.match(error, /\?\[2J/);
    for (const name of readdirSync(folder).filter((file) => file.endsWith('.json'))) {
      parseJson(assertHarmless(readFileSync(join(folder, name))));
    }
  }
  run([fileOf(renamed('linkage.ps_5_0', around(everything))), '--class', '0=none', '--specialize', 'none=1'], [0, 1]);
});

test('run and verify are harmless', { skip: !pack.built('ENABLE_EXEC') }, () => {
  for (const shader of [...shaders, 'tessellation-quad.hs_5_0', 'geometry-streams.gs_5_0']) {
    const path = join(folderOf({ [payloads[0]]: renamed(shader, around(everything)) }), payloads[0]);
    for (const flags of [[], ['--hex'], ['--trace']]) run(['run', path, ...flags], [0, 1]);
    run(['run', path, '--set', 'none=1'], [1, 2]);
    run(['verify', path]);
  }
});

test('names in an archive break neither the manifest nor the terminal', () => {
  const shader = renamed(shaders[0], around(everything));
  const name = `${payloads.slice(0, 3).join('').replaceAll('/', '')}.bin`;
  const entries = { [name]: shader, [`${name}cut`]: shader.subarray(0, 99) };
  const archives = { [name]: shader };
  if (pack.built('HAVE_LIBARCHIVE')) Object.assign(archives, { zip: pack.zip(entries, '-nw'), tar: pack.tar(entries, '--no-unquote') });
  if (pack.built('HAVE_LZ4')) archives.unity = pack.unityBundle({ [everything]: pack.a, cut: pack.a.subarray(0, 99) });
  const [input, output] = [folderOf(archives), folderOf()];
  const listed = run(['batch', input, '--list'], [0, 1]).out;
  run(['batch', input, '--wgsl', '--reflect', '-o', output], [0, 1]);
  for (const text of [listed, assertHarmless(readFileSync(join(output, 'manifest.jsonl')))]) {
    const lines = text.trimEnd().split('\n').map(parseJson);
    assert.equal(lines.filter((line) => line.hashes).length, Object.keys(archives).length);
  }
  for (const file of readdirSync(output)) assert.match(file, /^[\w.-]+$/);
  for (const archive of Object.values(archives)) run([fileOf(archive), '--wgsl'], [0, 1]);
});
