// Real effects, libraries and look-alikes. The shaders in the effects are in the corpus too, as loose files.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { corpusFiles, shared } from '../support/judges.mjs';
import { lift, list, sha1 } from './pack.mjs';

const known = new Set(corpusFiles().map((path) => sha1(readFileSync(path))));
const { status, lines } = list(shared('corpus-containers'));
assert.equal(status, 1);
const paths = new Set(lines.map((line) => line.path));
assert.equal(paths.size, 17);

for (const path of paths) {
  const found = lines.filter((line) => line.path === path);
  const single = lift([path, '--asm']);
  const refusal = [[/\.d3d9$|fx_2_0/, /Direct3D 9/], [/^library/, /library/]].find(([name]) => name.test(basename(path)));
  if (refusal) {
    assert.equal(found.length, 1);
    assert.match(found[0].error, refusal[1]);
    assert.match(single.stderr, refusal[1]);
    assert.equal(single.status, 1);
    continue;
  }
  const bytes = readFileSync(path);
  assert.equal(found.length, bytes.toString('latin1').match(/SHDR|SHEX/g).length, path);
  for (const { offset, size, hashes } of found) {
    assert.equal(sha1(bytes.subarray(offset, offset + size)), hashes.sha1);
    assert.ok(known.has(hashes.sha1), path);
  }
  const several = new Set(found.map((line) => line.hashes.sha1)).size > 1;
  assert.equal(single.status, several ? 1 : 0, path);
  if (several) assert.match(single.stderr, /dxbc-lift batch/);
}
