// Times the JavaScript module beside the native library, on the shaders that standard input names.
// The two take turns, and each one's time is its best turn. The module's includes all that a caller pays: copying the
// container in, making the string or array and the notes, and the exception of a refusal.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import process from 'node:process';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';

const TURNS = 7;
const ROUNDS = 5;

const build = resolve(process.env.DXL_BUILD ?? '.');
const folder = join(build, 'web', 'site', 'module');
const list = readFileSync(0, 'utf8');
const shaders = list
  .trimEnd()
  .split('\n')
  .map((path) => readFileSync(path));

/** @type {typeof import('../web/module/api.js')} */
const { load, LiftError } = await import(pathToFileURL(join(folder, 'index.js')).href);
const started = performance.now();
const lifter = await load();
const loading = performance.now() - started;

/** @typedef {{translations: number, milliseconds: number}} Turn */

/** @type {(target: 'spirv' | 'wgsl') => Turn} */
function nativeTurn(target) {
  const flags = ['--only', target, '--rounds', String(ROUNDS)];
  const report = execFileSync(join(build, 'bench', 'translate'), flags, { input: list, encoding: 'utf8' });
  const [, translations, milliseconds] = report.match(/(\d+) translations in ([\d.]+) ms/) ?? [];
  return { translations: Number(translations), milliseconds: Number(milliseconds) };
}

/** @type {(target: 'spirv' | 'wgsl') => Turn} */
function moduleTurn(target) {
  let translations = 0;
  const start = performance.now();
  for (let round = 0; round < ROUNDS; round++) {
    for (const shader of shaders) {
      try {
        lifter.translate(shader, target);
        translations++;
      } catch (error) {
        if (!(error instanceof LiftError)) throw error;
      }
    }
  }
  return { translations, milliseconds: performance.now() - start };
}

const size = gzipSync(readFileSync(join(folder, 'dxbc-lift.wasm'))).length / 1024;
console.log(
  `WebAssembly under Node ${process.versions.node}: ${size.toFixed(0)} KiB gzipped, loaded in ${loading.toFixed(0)} ms`,
);
for (const target of /** @type {const} */ (['spirv', 'wgsl'])) {
  const turns = Array.from({ length: TURNS }, () => [nativeTurn(target), moduleTurn(target)]);
  if (turns.some(([a, b]) => a.translations !== b.translations)) throw new Error('the two refuse different shaders');
  const [native, wasm] = [0, 1].map((side) => Math.min(...turns.map((turn) => turn[side].milliseconds)));
  const each = (/** @type {number} */ time) => ((1000 * time) / ROUNDS / shaders.length).toFixed(1);
  console.log(
    `${target}: ${shaders.length} shaders, ${each(native)} us each native, ${each(wasm)} us in the module, ` +
      `which is ${(native / wasm).toFixed(2)} times as fast`,
  );
}
