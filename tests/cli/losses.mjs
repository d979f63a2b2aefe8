// No command loses a file, a line of the manifest or a part of a result.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as pack from '../archive/pack.mjs';
import { dxbcLift, source } from '../support/judges.mjs';

const [ps, vs, blur, cs] = ['sprite.ps_4_0', 'sprite.vs_4_0', 'blur.ps_5_0', 'reduction.cs_5_0'].map(pack.fixture);
const nameOf = (shader, extension) => `${new Map([[ps, 'ps_4_0'], [vs, 'vs_4_0'], [blur, 'ps_5_0']]).get(shader)}-${pack.sha1(shader).slice(0, 16)}.${extension}`;
const executes = { skip: !pack.built('ENABLE_EXEC') };

/** A folder with these files, in which commands run. */
function place(files) {
  const cwd = pack.folderOf(files);
  const at = (name) => join(cwd, name);
  const read = (name) => fs.readFileSync(at(name), 'latin1');
  const attempt = (status, words) => {
    const result = pack.lift(words.split(' '), { cwd, encoding: 'latin1' });
    assert.equal(result.status, status, `${words}: ${result.stderr}`);
    return result;
  };
  return {
    at, read,
    lift: (status, words) => attempt(status, words).stderr,
    printed: (words) => attempt(0, words).stdout,
    write: (name, text) => fs.writeFileSync(at(name), text, 'latin1'),
    has: (name) => fs.existsSync(at(name)),
    lines: (name = 'out/manifest.jsonl') => pack.parseLines(fs.readFileSync(at(name), 'utf8')),
    contents: (folder) => Object.fromEntries(fs.readdirSync(at(folder)).map((name) => [name, read(join(folder, name))])),
  };
}
const game = () => place({ 'game/ps': ps, 'game/vs': vs, 'other/blur': blur });
const paths = (lines) => lines.map((line) => line.path);
const code = `out/${nameOf(ps, 'wgsl')}`;

test('batch keeps an edited output, until --force', () => {
  const { lift, printed, read, write, lines } = game();
  lift(0, 'batch game -o out');
  const [original, edited] = [read(code), `${read(code)}// mine\n`];
  write(code, edited);
  for (let run = 0; run < 2; run++) assert.match(lift(0, 'batch game -o out'), new RegExp(`${code}: kept: the output was edited`));
  assert.match(lift(1, 'batch game -o out --bind t0=3,9'), /kept: .*out of date; --force/);
  assert.equal(read(code), edited);
  assert.deepEqual([lines()[0].outputs, lines()[0].kept], [[], [nameOf(ps, 'wgsl')]]);
  write(code, original);
  assert.doesNotMatch(lift(0, 'batch game -o out --bind t0=3,9'), /kept/);
  write(code, edited);
  lift(0, 'batch game -o out --force');
  assert.equal(read(code), printed('game/ps'));
});

test('batch keeps a file that no manifest knows, and adopts one that is right', () => {
  const { lift, read, write, at } = game();
  lift(0, 'batch game -o out');
  fs.rmSync(at('out/manifest.jsonl'));
  write(code, 'mine');
  assert.match(lift(1, 'batch game -o out'), /1 done, 0 up to date, 0 refused, 1 held back/);
  assert.equal(read(code), 'mine');
});

test('batch keeps the output of a shader that is now refused, until --prune', () => {
  const { lift, read, has, lines } = game();
  lift(0, 'batch game/ps -o out');
  const good = read(code);
  assert.match(lift(1, 'batch game/ps -o out --max-instructions 2'), /kept: the output is from an earlier run[^]*1 newly refused/);
  assert.equal(read(code), good);
  assert.deepEqual(lines()[0].kept, [nameOf(ps, 'wgsl')]);
  lift(1, 'batch game/ps -o out --max-instructions 2 --prune');
  assert.ok(!has(code));
});

test('batch keeps a manifest that is not ours', () => {
  for (const text of ['{"file":"cat.png"}\n', '{"version":1,"path":"cat.png"}', '{"version":2,"path":"a","nesting":[],"offset":0,"error":"x"}\n']) {
    const { lift, contents, lines } = place({ ps, 'out/manifest.jsonl': text });
    assert.match(lift(1, 'batch ps -o out'), /manifest.jsonl: line 1 .*--force/);
    assert.deepEqual(contents('out'), { 'manifest.jsonl': text });
    lift(0, 'batch ps -o out --force');
    assert.deepEqual(paths(lines()), ['ps']);
  }
});

test('batch merges the manifest', () => {
  const { lift, lines, read, at } = game();
  lift(0, 'batch game other -o whole');
  lift(0, 'batch game --stage vs -o out');
  lift(0, 'batch other -o out');
  assert.match(lift(0, 'batch game --stage ps -o out'), /since the last run: 1 new, 0 changed/);
  assert.equal(read('out/manifest.jsonl'), read('whole/manifest.jsonl'));
  lift(0, 'batch ./game -o out');
  assert.deepEqual(paths(lines()), ['./game/ps', './game/vs', 'other/blur']);

  // A copy's line follows the shader's new outputs.
  fs.copyFileSync(at('game/ps'), at('copy'));
  lift(0, 'batch copy --spirv -o out');
  assert.deepEqual(lines()[0].outputs, [nameOf(ps, 'spv'), nameOf(ps, 'wgsl')]);
});

test('a manifest that other programs saved opens whole', () => {
  const forms = [
    (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n\r\n')}`),
    (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
    (text) => text.replaceAll('":', '": ').replaceAll(',"', ', "').trimEnd(),
  ];
  for (const form of forms) {
    const { lift, read, at } = place({ ps, 'a "é" b': vs });
    lift(0, 'batch . -o out');
    const before = read('out/manifest.jsonl');
    fs.writeFileSync(at('out/manifest.jsonl'), form(fs.readFileSync(at('out/manifest.jsonl'), 'utf8')));
    assert.match(lift(0, 'batch ./ps -o out --prune'), /1 up to date/);
    assert.equal(read('out/manifest.jsonl'), before);
  }
});

test('--prune removes the orphans that we made, and nothing else', () => {
  const { lift, lines, write, contents, at } = game();
  lift(0, 'batch game other --wgsl --spirv -o out');
  write('out/mine.wgsl', 'mine');
  write(code, 'edited');
  fs.rmSync(at('game/vs'));
  fs.writeFileSync(at('game/ps'), blur);
  assert.match(lift(0, 'batch game -o out'), /2 orphans.*--prune/);
  assert.deepEqual([paths(lines()), paths(lines('out/orphans.jsonl'))], [['game/ps', 'game/vs', 'other/blur'], ['game/ps']]);
  assert.equal(Object.keys(contents('out')).length, 9);
  assert.match(lift(0, 'batch game -o out --prune'), /kept: the orphan[^]*3 files pruned/);
  const rest = ['manifest.jsonl', 'mine.wgsl', nameOf(blur, 'spv'), nameOf(blur, 'wgsl')];
  assert.deepEqual(Object.keys(contents('out')), [...rest, 'orphans.jsonl', nameOf(ps, 'wgsl')].sort());
  assert.deepEqual(paths(lines()), ['game/ps', 'other/blur']);
  lift(0, 'batch game -o out --prune --force');
  assert.deepEqual(Object.keys(contents('out')), rest);
});

test('an input that cannot be read makes no orphans', () => {
  const { lift, has, lines, at } = place({ ps, packed: pack.gzip(vs) });
  lift(0, 'batch ps packed -o out');
  fs.rmSync(at('ps'));
  fs.truncateSync(at('packed'), 200);
  lift(1, 'batch ps packed -o out --prune');
  assert.ok(has(code) && has(`out/${nameOf(vs, 'wgsl')}`));
  assert.equal(lines().filter((line) => line.outputs).length, 2);
});

test('code and reflection always agree', () => {
  const { lift, printed, read } = game();
  const reflection = `out/${nameOf(ps, 'json')}`;
  lift(0, 'batch game --wgsl --reflect -o out');
  assert.match(lift(0, 'batch game --wgsl --bind t0=3,9 -o out'), /so that code and reflection agree/);
  assert.equal(read(reflection), printed('game/ps --wgsl --reflect --bind t0=3,9'));
  assert.match(lift(0, 'batch game --wgsl --bind t0=3,9 -o out'), /2 up to date/);
  lift(0, 'batch game --reflect --bind t0=3,7 -o out');
  assert.equal(read(code), printed('game/ps --bind t0=3,7'));
});

test('batch searches an output folder that lies in its input, but not its own files', () => {
  const { lift, lines } = place({ 'game/ps': ps, 'game/Shaders/vs': vs, [`game/Shaders/deep/${nameOf(blur, 'dxbc')}`]: blur });
  for (let run = 0; run < 2; run++) assert.match(lift(0, 'batch game --extract --asm --wgsl -o game/Shaders'), /3 distinct shaders in 3 places of 3 files/);
  assert.equal(lines('game/Shaders/manifest.jsonl').length, 3);
});

test("a run knows the files of other shards' runs", () => {
  const { lift } = game();
  for (const k of [1, 2]) lift(0, `batch game other -o out --shard ${k}/2`);
  assert.doesNotMatch(lift(0, 'batch game other -o out --bind t0=3,9'), /kept/);
});

// stored/ is what 0.1.0 wrote for these three: by default, with --flip-y --strict, and with --bind t0=2,5.
test('a folder from 0.1.0 is taken over', () => {
  const shaders = { 'sprite.ps_4_0.dxbc': ps, 'sprite.vs_4_0.dxbc': vs, 'blur.ps_5_0.dxbc': blur };
  const flags = '--bind t0=2,5';
  for (const edited of [undefined, ...Object.values(shaders)]) {
    const { lift, printed, read, at, lines } = place(shaders);
    fs.cpSync(join(source, 'tests/cli/stored'), at('out'), { recursive: true });
    fs.chmodSync(at('out'), 0o755);
    const name = edited && `out/${nameOf(edited, 'wgsl')}`;
    if (edited) fs.rmSync(at(name));
    if (edited) fs.writeFileSync(at(name), '// mine\n');
    let said = '';
    for (const [path, shader] of Object.entries(shaders)) {
      said += lift(shader === edited ? 1 : 0, `batch ${path} -o out --compact ${flags}`);
      assert.equal(read(`out/${nameOf(shader, 'wgsl')}`), shader === edited ? '// mine\n' : printed(`${path} --compact ${flags}`));
      assert.equal(lines().length, 3);
    }
    assert.equal(said.includes('kept'), Boolean(edited));
  }
});

test('batch --asm, and the summary of notes', () => {
  const { lift, printed, read, lines } = place({ ps, modded: pack.patch(vs, 4, pack.zeros(16)) });
  for (let run = 0; run < 2; run++) assert.match(lift(0, 'batch ps modded --asm -o out'), / 1 notes? of the kind: checksum/);
  assert.equal(read(`out/${lines()[1].outputs}`), printed('ps --asm'));
  assert.match(lift(0, 'batch ps --asm -o out'), /since the last run: no shader is new, changed/);
});

test('-o replaces no input and no bytecode, and takes no name of another language', () => {
  const files = { 'a.dxbc': ps, 'b.dxbc': vs, 'b.bin': vs, 'options.json': '{"version": 1}', 'a.asm': 'ps_5_0\nret\n' };
  const { lift, contents } = place(files);
  const before = contents('.');
  assert.match(lift(2, 'a.dxbc --options options.json -o ./options.json'), /would replace the input/);
  assert.match(lift(2, 'a.dxbc -o b.bin'), /would replace a compiled shader/);
  for (const name of ['b.dxbc', 'new.DXBC', 'a.hlsl', 'a.glsl', 'a.metal', 'game.pak', 'mod.ZIP', 'd3d11.dll']) assert.match(lift(2, `a.dxbc --wgsl -o ${name}`), /is a name for/);
  for (const name of ['a.hlsl', 'a.wgsl', 'b.asm']) assert.match(lift(2, `assemble a.asm -o ${name}`), /is a name for/);
  assert.deepEqual(contents('.'), before);
});

test('an options file may write a whole number with a point', () => {
  const { printed } = place({ ps, 'options.json': '{"version": 1.0, "bind": {"t0": [2.0, 5.0]}, "sample-count": 4.0}' });
  assert.equal(printed('ps --options options.json'), printed('ps --bind t0=2,5 --sample-count 4'));
});

test('run replaces no input, and no other result', executes, () => {
  const { lift, contents } = place({ ps, cs, store: pack.fixture('storage-store.cs_5_0'), words: pack.zeros(4096), 'b.bin': vs });
  lift(0, 'run ps --size 8x8 --png photo.png');
  const before = contents('.');
  assert.match(lift(1, 'run ps --texture t0=photo.png --png ./photo.png'), /another input/);
  assert.match(lift(1, 'run cs --buffer t0=words --save u0=words'), /another input/);
  assert.match(lift(2, 'run cs --save u0=b.bin'), /compiled shader/);
  assert.match(lift(2, 'run store --png new.png --save u0=./new.png'), /two results/);
  assert.deepEqual(contents('.'), before);
});

test('a default UAV has an element for each thread', executes, () => {
  const { lift, at } = place({
    'fill.asm': 'cs_5_0\ndcl_uav_structured u0, 2048\ndcl_input vThreadID.x\ndcl_thread_group 256,1,1\nstore_structured u0.x, vThreadID.x, l(0), vThreadID.x\nret\n',
    store: pack.fixture('storage-store.cs_5_0'),
  });
  lift(0, 'assemble fill.asm -o fill.dxbc');
  lift(0, 'run fill.dxbc --dispatch 129 --save u0=saved');
  const saved = fs.readFileSync(at('saved'));
  assert.deepEqual([saved.length, saved.readUInt32LE(saved.length - 2048)], [129 * 256 * 2048, 129 * 256 - 1]);
  assert.match(lift(2, 'run fill.dxbc --dispatch 65535,65535,65535'), /2 GiB.*--extent u0=/);
  assert.match(lift(0, 'run store --dispatch 300'), /warning: the dispatch is larger than u0/);
});

test('link leaves the whole of one pipeline', () => {
  const stages = { vs: 'diagram-forward.vs_5_0', gs: 'diagram-instanced.gs_5_0', ps: 'diagram.ps_5_0' };
  const { lift, contents, write, at } = place({ ...Object.fromEntries(Object.entries(stages).map(([name, stage]) => [name, pack.fixture(stage)])), 'theirs/pipeline.json': '{}' });
  lift(0, 'link vs gs ps --spirv -o new/parents');
  write('new/parents/mine.spv', 'mine');
  const before = contents('new/parents');

  // The modules fit in this many blocks of 1 KiB, and pipeline.json does not.
  const blocks = Math.ceil(Math.max(before['vertex.spv'].length, before['pixel.spv'].length) / 1024) + 1;
  lift(0, 'link vs ps --spirv --flip-y -o trial');
  assert.ok(fs.statSync(at('trial/pipeline.json')).size > blocks * 1024);
  const full = spawnSync('bash', ['-c', `ulimit -f ${blocks}; exec "$0" link vs ps --spirv --flip-y -o new/parents`, dxbcLift], { cwd: at('.') });
  assert.equal(full.status, 1);
  assert.deepEqual(contents('new/parents'), before);

  assert.match(lift(0, 'link vs ps --wgsl -o new/parents'), /geometry.spv: removed/);
  assert.deepEqual(Object.keys(contents('new/parents')), ['mine.spv', 'pipeline.json', 'pixel.wgsl', 'vertex.wgsl']);
  assert.match(lift(1, 'link vs ps --wgsl -o theirs'), /did not write it/);
  assert.deepEqual(contents('theirs'), { 'pipeline.json': '{}' });
});

test('link keeps an edited module and a stranger of that name, until --force', () => {
  const { lift, contents, read, write } = place({ vs, ps, 'theirs/pixel.wgsl': '// mine' });
  assert.match(lift(1, 'link vs ps --wgsl -o theirs'), /theirs.pixel.wgsl: .*does not name it.*--force/);
  assert.deepEqual(contents('theirs'), { 'pixel.wgsl': '// mine' });

  lift(0, 'link vs ps --wgsl -o out');
  lift(0, 'link vs ps --wgsl --flip-y -o out');
  const original = read('out/pixel.wgsl');
  write('out/pixel.wgsl', original.replace('fn', 'FN'));
  const edited = contents('out');
  for (const words of ['vs ps --wgsl', 'vs --wgsl', 'vs ps --spirv', 'vs ps --wgsl --force --no-force']) {
    assert.match(lift(1, `link ${words} -o out`), /out.pixel.wgsl: it was edited.*--force/);
    assert.deepEqual(contents('out'), edited);
  }
  lift(0, 'link vs ps --wgsl --force -o out');
  assert.equal(read('out/pixel.wgsl'), original);

  // As release 0.1.0 wrote it.
  write('out/pipeline.json', read('out/pipeline.json').replace(/ *"digest": .*\n/g, ''));
  write('out/pixel.wgsl', `${original}// mine`);
  assert.match(lift(0, 'link vs ps --wgsl -o out'), /pixel.wgsl.orig: note: this keeps the old module/);
  assert.deepEqual(Object.keys(contents('out')), ['pipeline.json', 'pixel.wgsl', 'pixel.wgsl.orig', 'vertex.wgsl']);
  assert.equal(read('out/pixel.wgsl.orig'), `${original}// mine`);
  assert.equal(read('out/pixel.wgsl'), original);

  write('out/pipeline.json', read('out/pipeline.json').replace(/ *"digest": .*\n/g, ''));
  write('out/pixel.wgsl', `${original}// mine again`);
  const before = contents('out');
  assert.match(lift(1, 'link vs ps --wgsl -o out'), /pixel.wgsl: it may have been edited, and the name with .orig/);
  assert.deepEqual(contents('out'), before);
});

test('assemble replaces no shader that holds more than its listing, until --force', () => {
  const comment = pack.le(4, 0x0001fffe, 0x42415443);
  const old = pack.cat(pack.le(4, 0xffff0200), comment, pack.le(4, 0xffff));
  const { lift, read, write } = place({ 'a.dxbc': ps, 'cut.dxbc': ps.subarray(0, 99), 'old.pso': old, 'old.asm': 'ps_2_0\n' });
  lift(0, 'a.dxbc -o a.asm');
  for (const words of ['a.asm -o a.dxbc', 'a.asm -o cut.dxbc', 'old.asm -o old.pso', 'a.asm -o a.dxbc --force --no-force']) {
    assert.match(lift(2, `assemble ${words}`), /holds more than a listing.*--like.*--force/);
  }
  assert.deepEqual([read('a.dxbc'), read('old.pso')], [ps.toString('latin1'), old.toString('latin1')]);
  lift(0, 'assemble a.asm -o a.dxbc --force');
  assert.doesNotMatch(read('a.dxbc'), /RDEF/);
  write('a.asm', 'vs_5_0\nret\n');
  lift(0, 'assemble a.asm -o a.dxbc');
});

test('batch writes an archive whole, and over no other file', { skip: !pack.built('HAVE_LIBARCHIVE') }, () => {
  const { lift, read, write, contents, at } = game();
  lift(0, 'batch game other --spirv --reflect -o out');
  for (const [name, tool, flags] of [['all.zip', 'cmake', ['-E', 'tar', 'xf']], ['all.tar', 'tar', ['-xf']]]) {
    lift(0, `batch game other --spirv --reflect -j3 -o new/${name}`);
    fs.mkdirSync(at(tool));
    pack.tool(tool, [...flags, at(`new/${name}`)], { cwd: at(tool) });
    assert.deepEqual(contents(tool), contents('out'));

    const first = read(`new/${name}`);
    write(`new/${name}`, 'mine');
    assert.match(lift(1, `batch game -o new/${name}`), /exists, and is kept.*--force/);
    assert.match(lift(1, `batch game new -o new/${name} --force`), /is an input/);
    lift(1, `batch mistyped -o new/${name} --force`);
    assert.equal(read(`new/${name}`), 'mine');
    lift(0, `batch game other --spirv --reflect -j1 -o new/${name} --force`);
    assert.equal(read(`new/${name}`), first);
  }
  assert.deepEqual(fs.readdirSync(at('new')).sort(), ['all.tar', 'all.zip']);
  fs.mkdirSync(at('folder.zip'));
  lift(0, 'batch game other --spirv --reflect -o folder.zip');
  assert.deepEqual(contents('folder.zip'), contents('out'));
});
