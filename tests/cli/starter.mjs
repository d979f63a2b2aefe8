// The static starter does by itself what needs no library, and hands the rest over with nothing lost or said twice.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as pack from '../archive/pack.mjs';
import { build, dxbcLift, fixtures, skip } from '../support/judges.mjs';

if (!pack.built('HAVE_STARTER')) skip('this build has no starter');

function install(programs) {
  const prefix = pack.folderOf();
  for (const [name, file] of Object.entries(programs)) pack.tool('install', ['-D', file, join(prefix, name)]);
  return join(prefix, 'bin', 'dxbc-lift');
}

const starter = { 'bin/dxbc-lift': join(build, 'starter', 'dxbc-lift') };
const installed = install({ ...starter, 'libexec/dxbc-lift/dxbc-lift': dxbcLift });
const alone = install({ ...starter, 'libexec/dxbc-lift/dxbc-lift': '/bin/false' });

/** All that a line of shell does in a new folder, where `$0` is the command. */
function outcome(command, line) {
  const cwd = pack.folderOf();
  const { status, stdout } = spawnSync('bash', ['-c', `${line} 2>&1`, command], { cwd, encoding: 'latin1' });
  const files = readdirSync(cwd, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return { status, stdout, files: files.map(({ path, parentPath, name }) => pack.sha1(readFileSync(join(parentPath ?? path, name)))).sort() };
}

const [pixel, vertex, packed] = [pack.a, pack.b, pack.gzip(pack.a)].map(pack.fileOf);
const title = (line) => line.replaceAll(pixel, 'PS').replaceAll(vertex, 'VS').replaceAll(packed, 'PS.gz');
const warns = '--lacks no-such-feature';

for (const line of [
  `"$0" ${pixel} -o out.spv`,
  `"$0" ${warns} ${pixel} --no-exact`,
  `"$0" ${join(fixtures, '..', 'd3d9', 'named.ps_3_0.d3d9')} --reflect`,
  `"$0" link ${vertex} ${pixel} --spirv -o out`,
  `"$0" ${pixel} -o out.asm && "$0" assemble out.asm -o out.dxbc`,
]) {
  test(`by itself: ${title(line)}`, () => {
    const expected = outcome(dxbcLift, line);
    assert.equal(expected.status, 0, expected.stdout);
    assert.deepEqual(outcome(alone, line), expected);
  });
}

for (const line of [
  `"$0" ${packed} ${warns} -o out.wgsl`,
  `"$0" link ${vertex} ${warns} ${packed} --wgsl -o out`,
  `cat ${packed} | "$0" - ${warns}`,
  `"$0" <(cat ${packed})`,
  `mkfifo pipe; cat ${packed} >pipe & "$0" pipe`,
  `"$0" batch ${pixel} -q -o out >/dev/null 2>&1; ls out/*.wgsl`,
  ...(pack.built('HAVE_JANSSON') ? [`echo '{"version": 1}' | "$0" ${pixel} --options -`] : []),
  ...(pack.built('ENABLE_EXEC') ? [`"$0" verify ${vertex} --trials 1`] : []),
]) {
  test(`handed over: ${title(line)}`, () => {
    const expected = outcome(dxbcLift, line);
    assert.equal(expected.status, 0, expected.stdout);
    assert.deepEqual(outcome(installed, line), expected);
  });
}

test('a refusal reaches the user', () => {
  const { status, stdout } = outcome(alone, '"$0" missing.dxbc');
  assert.deepEqual([status, stdout], [1, 'dxbc-lift: missing.dxbc: cannot read it: No such file or directory\n']);
});

test('a whole command that cannot start is named', () => {
  const broken = install(starter);
  pack.tool('mkdir', ['-p', join(broken, '..', '..', 'libexec', 'dxbc-lift', 'dxbc-lift')]);
  const { status, stdout } = outcome(broken, `"$0" ${packed}`);
  assert.equal(status, 1);
  assert.match(stdout, /needs the program .*libexec\/dxbc-lift\/dxbc-lift, so install/);
});
