// Drives the page in a browser, as a user would. With a folder as its argument, it also leaves screenshots there.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { bgfx, effect } from '../archive/engines.mjs';
import * as pack from '../archive/pack.mjs';
import { kernel, passes } from '../archive/unity-shaders.mjs';
import { computeShader, serialized, shader } from '../archive/unity.mjs';
import { chunksOf, iostore, pak } from '../archive/unreal.mjs';
import { assemble, stream, streamFolder } from '../d3d9/streams.mjs';
import { dxbcLift, sample, skip, source } from '../support/judges.mjs';
import { openPage } from './browser.mjs';
import { fixture, fixturePath, site } from './site.mjs';

const finderPath = join(site, 'page', 'finder.wasm');
if (!existsSync(finderPath)) skip('the page has no readers of archives; packaging/wasm-libraries builds what they need');

const page = await openPage();
const text = (selector) => page.textContent(selector);
const command = (...args) => execFileSync(dxbcLift, args, { stdio: 'pipe' });
const native = (name, ...flags) => command(fixturePath(name), ...flags);
const idle = (on = page) => on.waitForSelector('#busy', { state: 'hidden' });
const labelled = (label) => page.getByLabel(label, { exact: true });
const pixelShader = (...lines) => assemble(['ps_5_0', 'dcl_output o0.xyzw', ...lines, 'ret'].join('\n'));
const GRADIENT = 'dcl_input_ps linear v0.xy';

/** Does something, and waits for the work that it starts. */
async function after(action) {
  await action;
  await idle();
}

async function pick(name, buffer, on = page) {
  await on.setInputFiles('#picker', { name, buffer, mimeType: 'application/octet-stream' });
  await idle(on);
}

/** Drops files and folders of the disk, as a file manager does. */
async function drop(...files) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  await page.evaluate(() => {
    window.dropped = new Promise((resolve) => window.addEventListener('drop', () => resolve(), { once: true }));
  });
  for (const type of ['dragEnter', 'dragOver', 'drop']) await session.send('Input.dispatchDragEvent', { type, x: 99, y: 20, data });
  await after(page.evaluate(() => window.dropped));
}

async function saved(extension) {
  const [download] = await Promise.all([page.waitForEvent('download'), page.click(`[data-save=${extension}]`)]);
  return [download.suggestedFilename(), readFileSync(await download.path())];
}

const clear = () => page.$eval('#clear', (button) => button.click());
const listed = () => page.$$eval('.row [aria-pressed]', (buttons) => buttons.map(({ ariaLabel }) => ariaLabel));

async function drawn() {
  await page.waitForSelector('#preview:not([data-state=drawing])', { state: 'attached' });
  assert.equal(await page.getAttribute('#preview', 'data-state'), 'drawn', await text('#preview-status'));
}

async function screenshots(name) {
  const [folder] = process.argv.slice(2);
  if (!folder) return;
  for (const [colorScheme, width] of [
    ['dark', 390],
    ['light', 900],
    ['dark', 1440],
    ['light', 1440],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    await page.screenshot({ path: join(folder, `${name}-${colorScheme}-${width}.png`), fullPage: true });
  }
}

test('a dropped file shows what the command gives', async () => {
  await screenshots('welcome');
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  await drop(join(pack.folderOf({ 'material.cso': fixture('material.ps_5_0') }), 'material.cso'));
  assert.equal(await text('#listing'), native('material.ps_5_0', '--asm').toString());
  assert.equal(await text('#wgsl'), native('material.ps_5_0', '--wgsl').toString());
  assert.match(await text('#reflection'), /albedo_map[^]*view_projection/);
  assert.match(await text('#notes'), /b0 is indexed/);
  assert.deepEqual(await saved('spv'), ['material.spv', native('material.ps_5_0', '--spirv')]);
  assert.deepEqual(await saved('json'), ['material.json', native('material.ps_5_0', '--reflect')]);
  assert.match(await text('#wgsl'), /sun_direction/);
  await after(page.uncheck('#typed-buffers'));
  assert.doesNotMatch(await text('#wgsl'), /sun_direction/);
  await after(page.check('#typed-buffers'));
  assert.deepEqual(requests.filter((url) => url.includes('finder')), [], 'the readers of archives load on demand');
});

test('DXIL is translated and drawn', async () => {
  const path = join(source, 'data', 'dxil', 'sunset.ps_6_0.dxil');
  await drop(path);
  assert.equal(await text('#wgsl'), command(path, '--wgsl').toString());
  assert.match(await text('#file-facts'), /ps_6_0/);
  await drawn();
});

test('a dropped folder lists the shaders in every kind of file', async () => {
  const code = fixture('sprite.vs_4_0');
  const inner = { 'dir/é.bin': code };
  const files = {
    'bare.cso': code,
    'sub/header.h': `const BYTE g_main[] =\n{\n${[...code].join(', ')}\n};\n`,
    'a.zip': pack.zip(inner),
    'a.7z': pack.sevenZip(inner),
    'a.tar.xz': pack.xz(pack.tar(inner)),
    'a.gz': gzipSync(code),
    'a.bz2': pack.bzip2(code),
    'a.zst': pack.zstd(code),
    'a.lz4': pack.lz4Frame(code),
    'a.bundle': pack.unityBundle({ node: code }, { methods: [1] }),
    'a.pak': pak(inner, { method: 'Zlib' }),
    ...iostore(chunksOf(inner), { method: 'Zlib' }),
  };
  await clear();
  const folder = pack.folderOf(Object.fromEntries(Object.entries({ ...files, 'read.me': 'Hello' }).map(([name, bytes]) => [`game/${name}`, bytes])));
  await drop(join(folder, 'game'));
  assert.equal(await text('#error'), '');
  const rows = await listed();
  const expected = Object.keys(files).filter((name) => !name.endsWith('.ucas')).map((name) => `vs_4_0 game/${name}`);
  assert.deepEqual(rows.map((row) => row.split(' · ')[0]).sort(), expected.sort());
  for (const place of ['a.zip · dir', 'a.7z · dir', 'a.pak · Game/dir']) {
    assert.ok(rows.includes(`vs_4_0 game/${place}/é.bin`), String(rows));
  }
  assert.equal(await text('#wgsl'), native('sprite.vs_4_0', '--wgsl').toString());

  await clear();
  await after(page.setInputFiles('#folder-picker', join(folder, 'game')));
  assert.deepEqual(await listed(), rows);
});

test('the readers of archives stay small, and import nothing that the page lacks', () => {
  const wasm = readFileSync(finderPath);
  console.log(`finder.wasm: ${(gzipSync(wasm).length / 1024).toFixed(1)} KiB gzipped`);
  assert.ok(gzipSync(wasm).length <= 300 * 1024);
  for (const { name } of WebAssembly.Module.imports(new WebAssembly.Module(wasm))) assert.match(name, /^(host|dxl_options)_/);
});

test("a Unity bundle's shaders are listed by name, and have the engine's names as in the command", async () => {
  const release = '2022.3.5';
  const objects = [shader(release, 'Demo/Glow', passes), computeShader(release, 'Tools', kernel)];
  const path = join(pack.folderOf({ 'data.unity3d': pack.unityBundle({ level: serialized(release, objects) }) }), 'data.unity3d');
  await clear();
  await drop(path);
  assert.equal(await text('#file-name'), 'Demo/Glow · Main');
  assert.equal((await listed()).length, 11);
  await drawn();
  await screenshots('bundle');
  await page.fill('#filter', 'glow alpha instancing');
  const title = 'Demo/Glow · Main · ALPHA GLOW INSTANCING_ON';
  assert.deepEqual(await listed(), [`vs_4_0 ${title}`, `ps_4_0 ${title}`]);
  const picks = [path, '--name', 'Demo/Glow', '--keywords', 'GLOW,INSTANCING_ON'];
  for (const stage of ['vs', 'ps']) {
    await after(labelled(`${stage}_4_0 ${title}`).click());
    assert.equal(await text('#wgsl'), command(...picks, '--stage', stage).toString());
    assert.equal(String((await saved('json'))[1]), String(command(...picks, '--stage', stage, '--reflect')));
  }
  await after(labelled(`Link ${title}`).click());
  const folder = pack.folderOf();
  command('link', ...picks, '--wgsl', '-o', folder);
  assert.equal(String((await saved('json'))[1]), readFileSync(join(folder, 'pipeline.json'), 'utf8'));
});

test("bgfx's files and effects open with their names", async () => {
  const path = pack.fileOf(bgfx(11));
  await drop(path);
  assert.equal(await text('#wgsl'), command(path).toString());
  assert.match(await text('#wgsl'), /atlasTexture/);
  await clear();
  await pick('passes.fxo', effect('fx_5_0'));
  const names = new Set(pack.list(pack.fileOf(effect('fx_5_0'))).lines.map(({ name }) => name).filter(Boolean));
  assert.ok(names.size);
  for (const name of names) assert.ok((await text('#rows')).includes(name), name);
});

test('what the page cannot open names the command, and leaves the open shader', async () => {
  await pick('open.cso', fixture('sprite.vs_4_0'));
  const cases = [
    ['locked.pak', pak({ a: pack.a }, { encrypted: true, encryptedIndex: true }), /^locked\.pak.*: an encrypted.*dxbc-lift batch locked\.pak -o shaders --key KEY$/],
    ['packed.pak', pak({ a: pack.a }, { method: 'Oodle' }), /Oodle.*dxbc-lift batch packed\.pak -o shaders --oodle LIBRARY$/],
    ['notes.txt', Buffer.from('Not a shader at all.'), /^notes\.txt: .*not a compiled shader/],
    ['cut.dxbc', fixture('material.ps_5_0').subarray(0, 300), /^cut\.dxbc: /],
  ];
  for (const [name, bytes, message] of cases) {
    await pick(name, bytes);
    assert.match(await page.innerText('[role=alert]'), message);
    assert.equal(await text('#file-name'), 'open.cso');
    assert.match(await page.innerText('#wgsl'), /@vertex/);
    if (name === 'locked.pak') await screenshots('locked');
  }
  await pick('whole.dxbc', fixture('material.vs_5_0'));
  assert.equal(await page.isVisible('[role=alert]'), false);
});

test('of several dropped files all are listed, and two stages link as in the command', async () => {
  const paths = ['material.ps_5_0', 'material.vs_5_0', 'histogram.cs_5_0'].map(fixturePath);
  await clear();
  await drop(...paths);
  assert.deepEqual(await listed(), ['cs_5_0 histogram.cs_5_0.dxbc', 'ps_5_0 material.ps_5_0.dxbc', 'vs_5_0 material.vs_5_0.dxbc']);
  assert.equal(await labelled('Link histogram.cs_5_0.dxbc').isVisible(), false);
  await after(labelled('Link material.vs_5_0.dxbc').click());
  const folder = pack.folderOf();
  command('link', paths[0], paths[1], '--wgsl', '-o', folder);
  const linked = (name) => [name, readFileSync(join(folder, name))];
  assert.deepEqual(await saved('wgsl'), linked('vertex.wgsl'));
  assert.deepEqual(await saved('json'), linked('pipeline.json'));
  await after(page.click('#stages >> text=ps_5_0'));
  assert.deepEqual(await saved('wgsl'), linked('pixel.wgsl'));
  await drawn();
  await screenshots('linked');
  await after(page.click('text=Unlink'));
  assert.equal(await text('#wgsl'), native('material.ps_5_0', '--wgsl').toString());
});

test('a flag that a note advises can be applied, and every link leads somewhere', async () => {
  await pick('stripped.cso', fixture('material-stripped.ps_5_0'));
  await after(page.click('#notes >> text=--long-constants'));
  assert.equal(await text('#wgsl'), native('material-stripped.ps_5_0', '--long-constants').toString());
  const apply = async (flags) => {
    await page.fill('#flags', flags);
    await after(page.press('#flags', 'Enter'));
  };
  const flags = '--no-exact --bind t0=2,7 --bind=s0=2,8';
  await apply(flags);
  for (const [wrong, message] of [['--flip', /--flip is not among/], ['--sample-count 99', /--sample-count does not take "99"/], ['--bind', /needs a value/]]) {
    await apply(wrong);
    assert.match(await text('#error'), message);
  }
  assert.equal(await text('#wgsl'), native('material-stripped.ps_5_0', ...flags.split(' ')).toString());
  await apply('');

  const [help] = await Promise.all([page.waitForEvent('popup'), page.click('header >> text=Help')]);
  await help.waitForSelector('#command');
  const links = await help.$$eval('a', (all) => all.map(({ href }) => href));
  assert.ok(links.length > 3);
  for (const link of links) assert.equal((await fetch(link)).status, 200, link);
  await help.close();
});

test('the constants that a shader reads can be edited, last through options, and come out exactly', async () => {
  const code = ['dcl_temps 1', 'utof r0.x, cb0[150].y', 'mov o0.xyz, cb0[200].xyzx', 'mov o0.w, r0.x'];
  await pick('far.cso', pixelShader('dcl_constantbuffer CB0[201], immediateIndexed', ...code));
  assert.deepEqual(await page.locator('#preview-controls details').last().locator('.field > span').allTextContents(), ['b0[150]', 'b0[200]']);
  assert.equal(await labelled('b0[150] y').inputValue(), '1');
  const edits = { 'b0[200] x': '0.99999', 'b0[200] y': '0x3f800001', 'b0[200] z': '-1e-20', 'b0[150] y': '7' };
  for (const [label, value] of Object.entries(edits)) await labelled(label).fill(value);
  await after(page.uncheck('#exact'));
  await after(page.check('#exact'));
  for (const [label, value] of Object.entries(edits)) assert.equal(await labelled(label).inputValue(), value);
  await drawn();
  await page.hover('#preview');
  assert.match(await text('#pixel'), /: 0\.99999, 1\.0000001, -1e-20, 7$/);
  assert.match(await text('#preview-status'), /Every pixel is about 0\.99999.*reads no input/);
});

test('a pixel is read by touch and by keyboard', async () => {
  await pick('place.cso', pixelShader('dcl_input_ps_siv linear noperspective v0.xy, position', 'mov o0.xyzw, v0.xyxy'));
  await drawn();
  await page.tap('#preview', { position: { x: 100, y: 50 } });
  const [x, y] = (await text('#pixel')).match(/\d+/g).map(Number);
  const told = (u, v) => `At ${u}, ${v}: ${u}.5, ${v}.5, ${u}.5, ${v}.5`;
  assert.ok(Math.abs(x - (100 * 512) / (await page.locator('#preview').boundingBox()).width) < 2);
  assert.equal(await text('#pixel'), told(x, y));
  for (const key of ['ArrowRight', 'Shift+ArrowDown']) await page.press('#preview', key);
  assert.equal(await text('#pixel'), told(x + 1, y + 16));
});

test('a picture of one colour says why, or shows what does vary', async () => {
  const cases = [
    [['add o0.xyzw, v0.xyxy, l(5.0, 5.0, 5.0, 5.0)'], /range is stretched/],
    [['mov o0.xyz, l(0, 0, 0, 0)', 'mov o0.w, v0.x'], /shows its alpha/],
    [['dcl_temps 1', 'lt r0.x, l(-1.0), v0.x', 'discard_nz r0.x', 'mov o0.xyzw, v0.xyxy'], /No pixel is drawn.*discards/],
    [['min o0.xyzw, v0.xyxy, l(-2.0, -2.0, -2.0, -2.0)'], /Every pixel is about -2, -2, -2, -2 with these guessed/],
  ];
  for (const [lines, why] of cases) {
    await pick('flat.cso', pixelShader(GRADIENT, ...lines));
    await drawn();
    assert.match(await text('#preview-status'), why);
  }
});

test('a loop starts with few rounds, and a slow draw can be stopped and holds up nothing', async () => {
  const loop = ['mov r0.xyzw, l(0, 0, 0, 0)', 'loop', 'uge r0.y, r0.x, cb0[0].x', 'breakc_nz r0.y', 'iadd r0.x, r0.x, l(1)'];
  const body = ['add r0.z, r0.z, v0.x', 'sincos r0.z, null, r0.z', 'endloop', 'mov o0.xyzw, r0.zzzz'];
  await pick('slow.cso', pixelShader('dcl_constantbuffer CB0[1], immediateIndexed', GRADIENT, 'dcl_temps 1', ...loop, ...body));
  await drawn();
  assert.equal(await labelled('b0[0] x').inputValue(), '1');
  await labelled('b0[0] x').fill('4000000000');
  await page.click('#preview-button >> text=Stop');
  assert.match(await text('#preview-status'), /^Stopped/);
  await page.click('#preview-button >> text=Draw again');
  await page.waitForSelector('#preview-button >> text=Stop');
  await pick('next.cso', pixelShader(GRADIENT, 'mov o0.xyzw, v0.xyxy'));
  await drawn();
});

test('the arrow keys go through the samples', async () => {
  await page.focus('#samples');
  for (const name of ['sunset', 'material', 'patterns']) {
    await after(page.keyboard.press('ArrowDown'));
    assert.equal(await text('#file-name'), `${name}.ps_5_0.dxbc`);
  }
});

test('a shader of Direct3D 9 is listed, reflected and drawn', async () => {
  await pick('named.pso', stream('named.ps_3_0'));
  assert.match(await text('#listing'), /ps_3_0[^]*texld/);
  assert.match(await text('#reflection'), /picture[^]*tint|tint[^]*picture/);
  assert.equal(await text('#wgsl'), command(join(streamFolder, 'named.ps_3_0.d3d9')).toString());
  await drawn();
  // See data/d3d9/named.hlsl: `warp` has the registers of the last flags, which are not read.
  assert.deepEqual(await page.locator('.field > span').filter({ hasText: /lights|warp/ }).allTextContents(), [
    'lights[1].direction',
    'lights[1].reach.far',
    'warp[0]',
    'warp[1]',
  ]);
  assert.equal(await labelled('steps x').inputValue(), '3');
  assert.equal(await labelled('tint y').inputValue(), '0.5');

  // An effect records zeros for a variable without an initial value. Those would draw black.
  const zeroed = stream('named.ps_3_0');
  const at = zeroed.indexOf(Buffer.from(Float32Array.of(1, 0.5, 0.25).buffer));
  await pick('zeroed.pso', zeroed.fill(0, at, at + 16));
  assert.equal(await labelled('tint y').inputValue(), '1');
});

test('the preview draws what the HLSL says, and follows its constants', async () => {
  /** `expected` gives the colour at a texture coordinate, or nothing where the shader discards. */
  async function check(expected) {
    await drawn();
    for (const [x, y] of [
      [30, 40],
      [400, 100],
      [100, 250],
      [500, 319],
    ]) {
      const [width, height, ...pixel] = await page.$eval(
        '#preview',
        (canvas, at) => [canvas.width, canvas.height, ...canvas.getContext('2d').getImageData(...at, 1, 1).data],
        [x, y],
      );
      const colour = expected((x + 0.5) / width, (y + 0.5) / height) ?? [0, 0, 0, 0];
      colour.forEach((channel, i) =>
        assert.ok(Math.abs(pixel[i] - 255 * channel) < 2, `${pixel} at ${x}, ${y} for ${colour}`),
      );
    }
  }
  // See data/dxbc/patterns.hlsl.
  await pick('patterns.dxbc', fixture('patterns.ps_5_0'));
  for (const [name, value] of Object.entries({ pattern: '0', wave: '1', scale: '3' })) {
    await page.fill(`[aria-label="${name} x"]`, value);
  }
  await check((u, v) => [...[1, u, v].map((channel) => channel * Math.abs(2 * ((3 * u) % 1) - 1)), 1]);
  await page.fill('[aria-label="pattern x"]', '3');
  await check((u, v) => (u > v ? undefined : [1, u, v, 1]));
});

test('the samples open, and those that are pixel shaders draw', async () => {
  const samples = await page.evaluate(async () => (await import('/page/samples.js')).samples);
  for (const { file } of samples) assert.ok(existsSync(join(site, 'samples', file)), file);
  for (const { file, title } of sample(samples.slice(1), 4)) {
    await after(page.selectOption('#samples', title));
    assert.equal(await text('#file-name'), file);
    assert.match(await text('#wgsl'), /fn main/);
    if (file.includes('.ps_')) await drawn();
    else assert.match(await text('#preview-status'), /Only a pixel shader/);
    if (title === 'Material') await screenshots('material');
  }
});

test('the preview binds every kind of resource', async () => {
  const names = [
    'material-stripped',
    'textures-compare',
    'textures-sample',
    'textures-load',
    'textures-gather',
    'textures-multisample',
    'coverage-stencil',
    'linkage',
    'uber',
    'coverage-early-depth',
    'coverage-evaluate',
  ];
  for (const name of [...sample(names, 5), 'formats-tangent']) {
    await pick(name, fixture(`${name}.ps_5_0`));
    await drawn();
  }
});

test('a shader that needs a count is refused, and is drawn once the advised flag has one', async () => {
  for (const [name, flag] of [['textures-multisample-array.ps_5_0', '--layers t15=N'], ['bindless.ps_5_1', '--unbounded N']]) {
    await pick(name, fixture(name));
    await page.locator('button.flag:visible', { hasText: flag }).first().click();
    await page.keyboard.type('2');
    await after(page.press('#flags', 'Enter'));
    await drawn();
    await page.fill('#flags', '');
    await after(page.press('#flags', 'Enter'));
  }
});

test('markup in names stays text', async () => {
  const names = { sun_direction: '<img/src="x">', albedo_map: '<i>bad</i>', TANGENT: '<hr/>&;', Object: '<kbd/>' };
  let bytes = fixture('material.ps_5_0').toString('latin1');
  for (const [name, markup] of Object.entries(names)) bytes = bytes.replaceAll(`${name}\0`, `${markup}\0`);
  await pick('<marquee>.dxbc', Buffer.from(bytes, 'latin1'));
  await drawn();
  for (const markup of Object.values(names)) {
    for (const panel of ['#listing', '#reflection'])
      assert.ok((await text(panel)).includes(markup), `${markup} in ${panel}`);
  }
  assert.ok((await text('#preview-controls')).includes(names.sun_direction));
  assert.equal(await page.locator('#panels img, i, hr, kbd, marquee').count(), 0);
  assert.match(await text('#notes'), /checksum/);
});

test('without WebGPU it says so, and still translates, though never on the main thread', async () => {
  const plain = await openPage(() => {
    delete Navigator.prototype.gpu;
    window.WebAssembly.Instance = window.WebAssembly.instantiate = undefined;
  });
  await pick('sunset.dxbc', fixture('sunset.ps_5_0'), plain);
  await plain.waitForSelector('#preview[data-state=none]', { state: 'attached' });
  assert.match(await plain.innerText('#preview-status'), /has no WebGPU/);
  assert.match(await plain.innerText('#wgsl'), /@fragment/);
});
