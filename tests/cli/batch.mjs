// dxbc-lift batch: its outputs and manifest, and what a rerun makes of whatever went wrong.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import * as pack from '../archive/pack.mjs';
import { dxbcLift, full, scratch } from '../support/judges.mjs';

const { a, b, c, cat, folderOf, lift, sha1 } = pack;
const manifest = (folder, name = 'manifest.jsonl') => pack.parseLines(fs.readFileSync(join(folder, name), 'utf8'));
const survey = (folder, look) => Object.fromEntries(fs.readdirSync(folder).map((name) => [name, look(join(folder, name))]));
const contents = (folder) => survey(folder, (path) => sha1(fs.readFileSync(path)));
const identities = (folder) => survey(folder, (path) => `${fs.statSync(path).ino} ${fs.statSync(path).ctimeMs}`);
const nameOf = (shader, profile, extension) => `${profile}-${sha1(shader).slice(0, 16)}.${extension}`;

function batch(input, output, flags, status = 0) {
  const result = lift(['batch', input, '-o', output, ...flags]);
  assert.equal(result.status, status, result.stderr);
  return result.stderr;
}

const few = folderOf({ a, 'copy/a': a, blob: cat('xx', b, c) });

// A file of its own needs no right checksum, so varying that makes many distinct shaders.
const many = folderOf(Object.fromEntries(Array.from({ length: 1000 }, (_, i) => [i, pack.patch([a, b, c][i % 3], 4, pack.le(4, i))])));
const cleanRun = folderOf();
batch(many, cleanRun, ['--spirv', '-j1']);

function assertRecovers(output) {
  batch(many, output, ['--spirv']);
  assert.deepEqual(contents(output), contents(cleanRun));
}

test('each distinct shader is written once, as the single command writes it', () => {
  const output = join(folderOf(), 'new/folder');
  assert.match(batch(few, output, ['--wgsl', '--spirv', '--reflect', '--extract']), /3 distinct shaders in 4 places/);
  assert.equal(fs.readdirSync(output).length, 3 * 4 + 1);
  const read = (extension) => fs.readFileSync(join(output, nameOf(a, 'ps_5_0', extension)));
  for (const [flag, extension] of [['--spirv', 'spv'], ['--wgsl', 'wgsl'], ['--reflect', 'json']]) {
    assert.deepEqual(read(extension), pack.tool(dxbcLift, [join(few, 'a'), flag]));
  }
  assert.deepEqual(read('dxbc'), a);

  const [{ stamp, notes, written, ...first }, ...rest] = manifest(output);
  const fnv = a.reduce((hash, byte) => BigInt.asUintN(64, hash * 0x100000001b3n) ^ BigInt(byte), 0n);
  const checksum = a.toString('hex', 4, 20);
  assert.deepEqual(first, {
    version: 1, path: join(few, 'a'), nesting: [], offset: 0, size: a.length, profile: 'ps_5_0',
    hashes: { checksum, sha1: sha1(a), dxvk: `fs.${checksum}`, '3dmigoto': fnv.toString(16).padStart(16, '0') },
    outputs: ['spv', 'wgsl', 'json', 'dxbc'].map((extension) => nameOf(a, 'ps_5_0', extension)),
  });
  assert.deepEqual(rest.map((line) => line.offset), [2, 2 + b.length, 0]);
  assert.deepEqual([rest[2].stamp, rest[2].notes, rest[2].written], [stamp, notes, written]);
});

test('a refusal is grouped by its cause, and keeps what did work', () => {
  const blending = ['sprite.ps_4_0', 'blur.ps_5_0'].map((name) => pack.fixture(name));
  const output = folderOf();
  const flags = ['--wgsl', '--spirv', '--dual-source', '--lacks', 'dual-source-blending'];
  assert.match(batch(pack.fileOf(cat(blending, b)), output, flags, 1), /\b2 refused: .*dual-source/);
  assert.deepEqual(manifest(output).map((line) => [line.outputs.length, /^wgsl: /.test(line.error)]), [[1, true], [1, true], [2, false]]);
});

test('a second run does only what is missing or out of date', () => {
  const input = folderOf({ a, b, c: pack.fixture('storage-store.cs_5_0') });
  const output = folderOf();
  batch(input, output, ['--wgsl']);
  const [before, bytes] = [identities(output), contents(output)];
  assert.match(batch(input, output, ['--wgsl']), /0 done, 3 up to date/);
  assert.deepEqual({ ...identities(output), 'manifest.jsonl': 0 }, { ...before, 'manifest.jsonl': 0 });
  assert.deepEqual(contents(output), bytes);

  fs.rmSync(join(output, nameOf(a, 'ps_5_0', 'wgsl')));
  fs.writeFileSync(join(output, nameOf(b, 'vs_5_0', 'wgsl')), '');
  assert.match(batch(input, output, ['--wgsl']), /2 done, 1 up to date/);
  assert.deepEqual(contents(output), bytes);
  fs.writeFileSync(join(input, 'a'), c);
  assert.match(batch(input, output, ['--wgsl']), /1 done, 2 up to date/);
  assert.match(batch(input, output, ['--wgsl', '--no-exact']), /3 done, 0 up to date/);
});

test('--stage, --list, --verify and standard input', () => {
  assert.deepEqual(pack.list(few, '--stage', 'vs,compute').lines.map((line) => line.profile), ['vs_5_0', 'cs_5_0']);
  const output = join(folderOf(), 'unmade');
  batch(few, output, ['--list', '--spirv']);
  assert.ok(!fs.existsSync(output));
  assert.equal(pack.parseLines(lift(['batch', '-', '--list'], { input: pack.gzip(cat(a, b)) }).stdout).length, 2);
  const verify = () => batch(few, output, ['--verify', '--stage=vs'], pack.built('ENABLE_EXEC') ? 0 : 2);
  const summaries = [verify(), verify()];
  if (!pack.built('ENABLE_EXEC')) return;
  assert.deepEqual(manifest(output).map((line) => line.verify), ['same']);
  for (const summary of summaries) assert.match(summary, /verified: 1 the same as the bytecode, 0 with nothing to compare, 0 different/);
});

test('shaders past the memory that holds them come back whole', () => {
  const sizes = [32 << 20, 50000, 60000, 70000, 300000, 20000, 131072, 30000];
  const padded = sizes.map((size) => pack.patch(cat(a, pack.noise(size - a.length)), 24, pack.le(4, size)));
  const output = folderOf();
  batch(folderOf({ ...padded }), output, ['--extract', '-j1']);
  const written = fs.readdirSync(output).filter((name) => name.endsWith('.dxbc'));
  assert.deepEqual(written.map((name) => pack.sha1(fs.readFileSync(join(output, name)))).sort(), padded.map(pack.sha1).sort());
});

test('wrong usage, and a missing input', () => {
  for (const flag of ['--shard=0/2', '--shard=3/2', '--shard=1', '-j0', '--stage=vs,', '--max-block=1X', '--fast']) {
    batch(few, folderOf(), [flag], 2);
  }
  assert.equal(lift(['batch', few]).status, 2);
  assert.match(lift(['batch', '--help']).stdout, /Examples:/);
  assert.match(batch(join(few, 'missing'), folderOf(), [], 1), /missing: No such file/);
});

test('shards split the work, and their manifests join', async () => {
  const output = folderOf();
  const shards = [1, 2, 3].map((k) => spawn(dxbcLift, ['batch', many, '--spirv', '-o', output, `--shard=${k}/3`], { stdio: 'ignore' }));
  assert.deepEqual(await Promise.all(shards.map((shard) => once(shard, 'exit'))), Array(3).fill([0, null]));
  const parts = [1, 2, 3].map((k) => manifest(output, `manifest.${k}-of-3.jsonl`));
  assert.ok(parts.every((part) => part.length > 300));
  const sorted = (lines) => lines.map((line) => JSON.stringify(line)).sort();
  assert.deepEqual(sorted(parts.flat()), sorted(manifest(cleanRun)));
  const code = (folder) => Object.entries(contents(folder)).filter(([name]) => !name.startsWith('manifest'));
  assert.deepEqual(code(output), code(cleanRun));
});

test('every shard reports what cannot be opened, and the first lists it', () => {
  const [rar, output] = [pack.fileOf(cat('Rar!\x1a\x07', pack.noise(99))), folderOf()];
  const count = (k) => manifest(output, `manifest.${k}-of-2.jsonl`).length;
  assert.match(batch(join(few, 'missing'), output, ['--shard=2/2'], 1), /No such file/);
  assert.equal(count(2), 1);
  for (const k of [1, 2]) assert.match(batch(rar, output, [`--shard=${k}/2`], 1), /RAR/);
  assert.deepEqual([count(1), count(2)], [1, 0]);
});

test('a run that searches no file keeps the manifest', () => {
  const output = folderOf();
  batch(few, output, []);
  const before = contents(output);
  assert.match(batch(join(few, 'missing'), output, [], 1), /stays as it was/);
  assert.deepEqual(contents(output), before);
});

test('an unfinished run is taken up, even after a torn line in its journal', () => {
  const output = folderOf();
  const [blocked, journal] = ['manifest.jsonl', '.manifest.jsonl.journal'].map((name) => join(output, name));
  fs.mkdirSync(blocked);
  batch(many, output, ['--spirv'], 1);
  fs.truncateSync(journal, fs.statSync(journal).size - 3);
  batch(many, output, ['--spirv'], 1);
  fs.rmdirSync(blocked);
  assert.match(batch(many, output, ['--spirv']), / 0 done, 1000 up to date/);
  assert.deepEqual(contents(output), contents(cleanRun));
});

test('names from an archive stay text', { skip: !pack.built('HAVE_LIBARCHIVE') }, () => {
  const root = folderOf();
  const name = '../../"\x1b[2J\n';
  const bytes = pack.tar({ a, cut: a.subarray(0, 99) }, '-P', `--transform=s|^|${name}|`);
  assert.ok(!batch(pack.fileOf(bytes), join(root, 'x/out'), [], 1).includes('\x1b'));
  assert.deepEqual([fs.readdirSync(root), fs.readdirSync(join(root, 'x'))], [['x'], ['out']]);
  assert.deepEqual(manifest(join(root, 'x/out')).map((line) => line.nesting[0].name), [`${name}a`, `${name}cut`]);
});

test('links are followed, loops end, and no link is written through', () => {
  const root = folderOf({ 'game/sub/a': a, 'elsewhere/b': b, beside: c, 'game/out/mine': 'kept' });
  const game = join(root, 'game');
  const links = { 'sub/loop': '..', up: '..', self: 'self', data: '../elsewhere', '../elsewhere/back': '../game' };
  links[`out/${nameOf(a, 'ps_5_0', 'dxbc')}`] = 'mine';
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, join(game, name));
  pack.tool('mkfifo', [join(game, 'pipe')]);
  for (let run = 0; run < 2; run++) assert.match(batch(game, join(game, 'out'), ['--extract']), /2 distinct shaders in 2 places/);
  assert.equal(fs.readFileSync(join(game, 'out/mine'), 'utf8'), 'kept');
});

test('a terminal gets a bar, and a pipe does not', (t) => {
  assert.ok(!batch(few, folderOf(), []).includes('\r'));
  const env = { ...process.env, LIFT: dxbcLift, INPUT: few, OUTPUT: folderOf() };
  const { error, stdout } = spawnSync('script', ['-qc', '"$LIFT" batch "$INPUT" -o "$OUTPUT"', '/dev/null'], { env, encoding: 'utf8' });
  if (error) return t.skip('script is missing');
  assert.match(stdout, /\r\[[# ]+\] \d+%/);
});

test('after kill -9', async () => {
  let interrupted = 0;
  for (let round = 0; round < (full ? 40 : 4); round++) {
    const output = folderOf();
    // Every other round starts from a finished run, which one with other options then partly overwrites.
    if (round % 2) assertRecovers(output);
    const flags = ['--spirv', '-j3', ...(round % 2 ? ['--debug-names'] : [])];
    const child = spawn(dxbcLift, ['batch', many, '-o', output, ...flags], { stdio: 'ignore' });
    const exit = once(child, 'exit');
    const watcher = fs.watch(output);
    await once(watcher, 'change');
    watcher.close();
    await setTimeout(Math.random() * 10 * round);
    child.kill('SIGKILL');
    interrupted += (await exit)[1] === 'SIGKILL';
    if (round % 2 === 0) {
      const expected = contents(cleanRun);
      for (const [name, hash] of Object.entries(contents(output))) assert.ok(name[0] === '.' || hash === expected[name]);
    }
    assertRecovers(output);
  }
  assert.ok(interrupted);
});

test('after a full disk', (t) => {
  const [disk, output] = [folderOf(), folderOf()];
  const script = 'mount -t tmpfs -o size=1m none "$1" || exit 77; "$3" batch "$4" --spirv -o "$1"; s=$?; cp -a "$1/." "$2"; exit $s';
  const { error, status, stderr } = spawnSync('unshare', ['-rm', 'sh', '-c', script, '-', disk, output, dxbcLift, many], { encoding: 'utf8' });
  if (error || status === 77 || stderr.startsWith('unshare')) return t.skip('cannot mount a small file system');
  assert.equal(status, 1);
  assert.match(stderr, /cannot write it: No space left/);
  assert.ok(fs.readdirSync(output).length);
  assertRecovers(output);
});

test('after a limit on file sizes, which stops the manifest', () => {
  const output = folderOf();
  const { status, stderr } = spawnSync('bash', ['-c', 'ulimit -f 64; exec "$@"', '-', dxbcLift, 'batch', many, '--spirv', '-o', output], { encoding: 'utf8' });
  assert.equal(status, 1);
  assert.match(stderr, /manifest.jsonl: cannot write it/);
  assertRecovers(output);
});

test('after an unwritable folder', () => {
  // Root may write anywhere, so the command runs as nobody, from a place that nobody can reach.
  const [output, home] = [folderOf(), folderOf()];
  const command = join(home, 'dxbc-lift');
  fs.copyFileSync(dxbcLift, command);
  for (const folder of [scratch, home, many]) fs.chmodSync(folder, 0o755);
  fs.chmodSync(output, 0o555);
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  const { status, stderr } = spawnSync(command, ['batch', many, '--spirv', '-o', output], { encoding: 'utf8', ...user });
  assert.equal(status, 1);
  assert.match(stderr, /cannot write to this folder: Permission denied/);
  fs.chmodSync(output, 0o755);
  assertRecovers(output);
});
