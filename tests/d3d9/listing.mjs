// Listings and the assembler. Microsoft's assembler made the fixtures, so their bytes are the right answer.
import assert from 'node:assert/strict';
import { Buffer } from 'node:buffer';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileOf, le } from '../archive/pack.mjs';
import { fixtures, sample } from '../support/judges.mjs';
import { assemble, command, corpusStreams, stream, streamFiles, streamFolder, withoutComments } from './streams.mjs';

const sources = readdirSync(streamFolder).filter((name) => name.endsWith('.asm'));

test("each fixture's source gives the tokens of Microsoft's assembler", () => {
  for (const name of sources) {
    assert.deepEqual(assemble(readFileSync(join(streamFolder, name))), stream(name.slice(0, -4)), name);
  }
});

test('a listing gives the same instructions, and with --like the same file', () => {
  for (const path of [...streamFiles(), ...sample(corpusStreams(), 9)]) {
    const [bytes, listing] = [readFileSync(path), command([path, '--asm']).text];
    assert.doesNotMatch(listing, /^ *tokens/m, path);
    assert.deepEqual(assemble(listing, '--like', path), bytes, path);
    assert.deepEqual(assemble(listing), withoutComments(bytes), path);
  }
});

test('--like keeps the constant table of an edited shader', () => {
  const path = join(streamFolder, 'named.ps_3_0.d3d9');
  const edited = command([path, '--asm']).text.replace(/^( +)texld /m, '$1nop\n$1texldp ');
  assert.equal(command(['-', '--asm'], assemble(edited, '--like', path)).text, edited);
  assert.match(edited, /^\/\/ +tint +c\d+ +1$/m);
});

test('what has no words is listed as tokens, and every float keeps its bits', () => {
  const words = [0xfffe0200, 0x05000051, 0xa00f0000, 0x7fc12345, 0xff800000, 1, 0x80000000];
  const bytes = le(4, ...words, 0x03000001, 0xc00f0000, 0xa0e42000, 0xb0e40000, 0xffff);
  const { text } = command(['-', '--asm'], bytes);
  assert.match(text, /def c0, 0x7fc12345, -1.#INF00, 1.40129846e-045, -0\n +tokens 0x03000001, .* \/\/ mov oPos, c0\[a0.x\]/);
  assert.deepEqual(assemble(text), bytes);
});

test('listings as people write and save them', () => {
  const clean = assemble('vs_1_1\ndcl_position v0\nmov a0.x, v0.x\nadd oPos, v0.xyzz, c3[a0.x]\n');
  const typed = '; Title\r\nVS.1.1\r\n\tdcl_position0 v0 ; in\r\nMOV a0.x,v0.r;\r\nadd oPos.xyzw , v0.xyz, c[ 1 + a0.x + 2 ] // out';
  for (const encoding of ['utf8', 'utf16le']) assert.deepEqual(assemble(Buffer.from(`\ufeff${typed}`, encoding)), clean);
});

test('an error names the line and the cause', () => {
  const cases = [
    ['ps_2_0\nmove r0, c0', /line 2: expected an instruction/],
    ['ps_2_0\n\nmov r32, c0', /line 3: expected a number up to 31/],
    ['ps_2_0\nmov r0.yx, c0', /line 2: a mask names each component once/],
    ['ps_2_0\nmax r0.w, r0.w, l(1e-12)', /line 2: Direct3D 9 has no l\(\): .*"def c7, /],
    ['vs_1_1\nmov r0, -l(1)', /line 2: Direct3D 9 has no l\(\)/],
    ['ps_2_0\ndef c0, l(1, 0, 0, 0)', /line 2: Direct3D 9 has no l\(\)/],
    ['ps_2_0\nadd r0, c0', /line 2: expected ","/],
    ['ps_2_0\nmov r0, c0, c1', /line 2: expected the end of the line/],
    ['ps_2_0\nmov oPos, c0\n', /line 2: a 'oRaster' register cannot stand here in ps_2_0/],
    ['ps_1_1\nmov r0, 1-t0_bx2', /line 2: _bx2 cannot be combined/],
    ['vs_1_1\nnop\nsincos r0.x, v0.x, c0, c1', /line 3: vs_1_1 does not have this instruction/],
    ['vs_1_1\nmov oPos, c[a0.y]', /line 2: the only index of vs_1_1 is a0.x/],
    ['vs_3_0\nnop\nif b0\nnop\n', /line 3: /],
    ['vs_3_0\ntokens 0xffff\nnop', /line 2: an end token/],
    ['ps_3_4\n', /line 1: expected a profile/],
    [stream('bump.ps_1_1'), /compiled shader already/],
    ['ps_2_0\n', /original is no such shader/, '--like', join(fixtures, 'sprite.ps_4_0.dxbc')],
    ['ps_2_0\n', /original is a vs_1_1/, '--like', fileOf(stream('lighting.vs_1_1'))],
  ];
  for (const [listing, message, ...flags] of cases) {
    const { status, stderr } = command(['assemble', '-', '-o', '-', ...flags], listing);
    assert.match(stderr, message);
    assert.equal(status, 1);
  }
});

test('the IR has the hash that reflection gives', () => {
  const path = fileOf(stream('lighting.vs_1_1'));
  const { hash } = JSON.parse(command([path, '--reflect']).text);
  assert.match(command([path, '--ir']).text, new RegExp(` hash=${hash}\\b`));
});
