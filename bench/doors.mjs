// Times every feature through each interface that has it, for each bytecode, beside a peer or an earlier release.
// docs/performance.md and docs/contributing/testing.md have the method.
//
//   node bench/doors.mjs [PATTERN]    only the rows that match, such as 'DXBC spirv command'
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import process, { env } from 'node:process';
import { fileURLToPath, pathToFileURL } from 'node:url';

const ROUNDS = 3;
const PASSES = 4;
const WARM_MS = Number(env.DOORS_WARM_MS ?? 0); // bench/timer reads it too
const INPUTS = Number(env.DOORS_INPUTS ?? 24); // of each size in each half
const SEED = env.DOORS_SEED ?? '1';

const build = resolve(env.DXL_BUILD ?? '.');
const baseline = env.DXL_BASELINE && resolve(env.DXL_BASELINE);
const chosen = new RegExp(process.argv[2] ?? '');
const programs = fs.mkdtempSync(join(tmpdir(), 'dxbc-lift-'));
const scratch = fs.mkdtempSync(join(fs.existsSync('/dev/shm') ? '/dev/shm' : tmpdir(), 'dxbc-lift-'));
process.on('exit', () => [programs, scratch].forEach((folder) => fs.rmSync(folder, { recursive: true })));

/** @typedef {string[]} Input the files of one call */
/** @typedef {{time: number, size: number}} Result nanoseconds and bytes; a failure has no time */
/** @typedef {{name: string, time: (inputs: Input[]) => Result[]}} Contender */
/** @typedef {import('../web/module/api.js').Lifter} Lifter */

// ---- Contenders ----

let names = 0;
const newPath = (extension = '') => join(scratch, `${names++}${extension}`);

/** @type {(call: string, jobs: string[][], library?: string) => Result[]} */
function stopwatch(call, jobs, library) {
  const input = jobs.map((words) => `${words.join('\t')}\n`).join('');
  const variables = { ...env, ...(library && { LD_PRELOAD: library }) };
  const { status, stdout, stderr } = spawnSync(join(build, 'bench', 'timer'), [call], { input, encoding: 'utf8', env: variables });
  if (status === 2) return jobs.map(() => ({ time: 0, size: 0 })); // it was built without that call
  if (status !== 0) throw new Error(`bench/timer ${call}: ${stderr}`);
  return stdout.split('\n', jobs.length).map((line) => ({ time: parseInt(line), size: Number(line.split(' ')[1]) }));
}

/** The file that the linker leaves starts slower than its installed copy. @type {(file: string, place?: string) => string} */
function install(file, place = String(names++)) {
  const copy = join(programs, place);
  execFileSync('install', ['-D', file, copy]);
  return copy;
}

/** As `make install` lays it out. @type {(folder: string) => string} */
function installCommand(folder) {
  const [whole, prefix] = [join(folder, 'dxbc-lift'), names++];
  if (!fs.readFileSync(join(folder, 'config.h'), 'utf8').includes('#define HAVE_STARTER 1')) return install(whole);
  install(whole, `${prefix}/libexec/dxbc-lift/dxbc-lift`);
  return install(join(folder, 'starter', 'dxbc-lift'), `${prefix}/bin/dxbc-lift`);
}

/** @type {(name: string, words: (input: Input) => string[]) => Contender} */
const processes = (name, words) => ({ name, time: (inputs) => stopwatch('process', inputs.map(words)) });

/** @type {(name: string, call: string, library?: string) => Contender} */
const calls = (name, call, library) => ({ name, time: (inputs) => stopwatch(call, inputs, library) });

/** @type {(name: string, lifter: Lifter, call: (lifter: Lifter, shaders: Uint8Array[]) => unknown) => Contender} */
const script = (name, lifter, call) => ({
  name,
  time(inputs) {
    const jobs = inputs.map((input) => ({ shaders: input.map((path) => fs.readFileSync(path)), time: Infinity, size: 0 }));
    for (let pass = 0, end = performance.now() + WARM_MS; pass < PASSES || performance.now() < end; pass++) {
      for (const job of jobs) {
        try {
          const start = performance.now();
          call(lifter, job.shaders);
          job.time = Math.min(job.time, (performance.now() - start) * 1e6);
        } catch (error) {
          if (!(error instanceof Error && 'notes' in error)) throw error;
          job.time = 0;
        }
      }
    }
    return jobs;
  },
});

/** What a build folder has of the three interfaces. @param {string} folder */
async function openBuild(folder) {
  const [library, module] = [join(folder, '.libs', 'libdxbclift.so'), join(folder, 'web', 'site', 'module', 'index.js')];
  const command = installCommand(folder);
  return {
    name: execFileSync(command, ['--version'], { encoding: 'utf8' }).trim().split(' ')[1],
    command,
    library: fs.existsSync(library) ? library : undefined,
    lifter: fs.existsSync(module) ? /** @type {Lifter} */ (await (await import(pathToFileURL(module).href)).load()) : undefined,
  };
}

const builds = await Promise.all((baseline ? [build, baseline] : [build]).map(openBuild));
const staticCommand = fs.existsSync(join(build, 'dxbc-lift-static')) && install(join(build, 'dxbc-lift-static'));
const compiler = (env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'vkd3d-compiler')).find(fs.existsSync);

// ---- Features ----

/**
 * @typedef {object} Feature
 * @property {(input: Input) => string[]} command its arguments
 * @property {boolean} [inC] whether bench/timer has a call of its name
 * @property {(lifter: Lifter, shaders: Uint8Array[]) => unknown} [script]
 * @property {(shaders: string[], all: string[]) => Input[]} [inputs] by default, each shader alone
 */

/** @type {(shader: string) => string} */
const stageOf = (shader) => spawnSync(builds[0].command, [shader, '--asm'], { encoding: 'utf8' }).stdout.match(/\b(\w)s_\d_\w\b/)?.[1] ?? '';

/** A vertex or pixel shader gets the nearest one of the other kind. @type {Feature['inputs']} */
const pairs = (shaders, all) =>
  shaders.flatMap((shader) => {
    const other = { v: 'p', p: 'v' }[stageOf(shader)];
    const near = [1, -1, 2, -2, 3, -3].map((step) => all[all.indexOf(shader) + step]);
    const partner = other && near.find((path) => path && stageOf(path) === other);
    return partner ? [[shader, partner]] : [];
  });

/** @type {Feature['inputs']} */
const listings = (shaders) =>
  shaders.map((shader) => {
    const listing = newPath('.asm');
    spawnSync(builds[0].command, [shader, '-o', listing]);
    return [listing];
  });

/** @type {Record<string, Feature>} */
const features = {
  spirv: { command: (input) => [...input, '-o', newPath('.spv')], inC: true, script: (lifter, [shader]) => lifter.translate(shader, 'spirv') },
  wgsl: { command: (input) => [...input, '-o', newPath('.wgsl')], inC: true, script: (lifter, [shader]) => lifter.translate(shader, 'wgsl') },
  link: { command: (input) => ['link', ...input, '--spirv', '-o', newPath()], inC: true, script: (lifter, shaders) => lifter.link(shaders, 'spirv'), inputs: pairs },
  reflect: { command: (input) => [...input, '--reflect', '--spirv'], inC: true, script: (lifter, [shader]) => lifter.reflect(shader, 'spirv') },
  specialize: {
    command: (input) => [...input, '--specialize', 'cb0[0]=0,0,0,0', '--spirv'],
    inC: true,
    script: (lifter, [shader]) => lifter.translate(shader, 'spirv', { specialize: { 'cb0[0]': [0, 0, 0, 0] } }),
  },
  assemble: { command: (input) => ['assemble', ...input, '-o', newPath('.dxbc')], inputs: listings },
  run: { command: (input) => ['run', ...input], inC: true },
  verify: { command: (input) => ['verify', ...input, '--trials', '4'] },
  diff: { command: (input) => ['diff', ...input, ...input, '--trials', '4'] },
  batch: { command: (input) => ['batch', ...input, '--spirv', '-o', newPath()] },
};

/** For each interface, ours and then those that it is compared with. @type {(name: string, bytecode: string) => Record<string, Contender[]>} */
function doorsOf(name, bytecode) {
  const feature = features[name];
  const [ours, ...earlier] = builds;
  const commands = builds.map((each) => processes(each.name, (input) => [each.command, ...feature.command(input)]));
  /** @type {Record<string, Contender[]>} */
  const doors = { command: commands };
  if (compiler && bytecode === 'DXBC' && name === 'spirv') {
    commands.push(processes('vkd3d-compiler', (input) => [compiler, ...input, '-o', newPath('.spv')]));
    if (staticCommand) doors.static = [processes('', (input) => [staticCommand, ...feature.command(input)]), ...commands.slice(-1)];
  }
  if (compiler && bytecode === 'DXBC' && name === 'batch') {
    const each = 'mkdir "$2" && cd "$1" && ls | xargs -P "$(nproc)" -I{} "$0" {} -o "$2/{}.spv"';
    commands.push(processes('xargs vkd3d-compiler', (input) => ['/bin/sh', '-c', each, compiler, ...input, newPath()]));
  }
  if (feature.inC) {
    doors.C = [ours, ...earlier.filter((each) => each.library)].map((each) => calls(each.name, name, each.library));
    const peer = name === 'spirv' || name === 'wgsl' ? { DXBC: 'vkd3d-shader', D3D9: 'MojoShader' }[bytecode] : '';
    if (peer) doors.C.push(calls(peer, peer));
  }
  const call = feature.script;
  if (call && ours.lifter) {
    doors.JavaScript = [...builds.flatMap((each) => (each.lifter ? [script(each.name, each.lifter, call)] : [])), calls('C', name, ours.library)];
  }
  return doors;
}

// ---- Inputs ----

/** The corpus of a bytecode, or else its fixtures. @type {(corpus: string, fixtures: string, extension: string) => string[]} */
function shadersOf(corpus, fixtures, extension) {
  const folders = [env.DXL_SHARED && resolve(env.DXL_SHARED, corpus), fileURLToPath(new URL(`../data/${fixtures}`, import.meta.url))];
  const folder = folders.find((path) => path && fs.existsSync(path));
  if (!folder) return [];
  const paths = fs.readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return paths.filter((path) => path.endsWith(extension) && !path.includes('fragments')).sort().map((path) => join(folder, path));
}

/** For each size, the half to tune on and the half that is held out, each shuffled. Copies count once. @param {string[]} all */
function divide(all) {
  const draw = (/** @type {string} */ path) => createHash('sha1').update(SEED).update(fs.readFileSync(path)).digest('hex');
  const shuffled = [...new Map(all.map((path) => [draw(path), path]))].sort();
  const sizes = shuffled.map(([, path]) => fs.statSync(path).size);
  const [median, tenth] = [0.5, 0.9].map((share) => [...sizes].sort((a, b) => a - b)[Math.floor(sizes.length * share)]);
  const halves = (/** @type {(size: number) => boolean} */ fits) =>
    [0, 1].map((half) => shuffled.filter(([hash], i) => fits(sizes[i]) && parseInt(hash.slice(-1), 16) % 2 === half).map(([, path]) => path));
  return { small: halves((size) => size < median), large: halves((size) => size >= tenth) };
}

// ---- Measuring ----

/** Each contender's best of a few turns on each input. @type {(contenders: Contender[], inputs: Input[]) => Result[][]} */
function race(contenders, inputs) {
  const best = contenders.map((contender) => contender.time(inputs));
  for (let round = 1; round < ROUNDS; round++) {
    contenders.forEach((contender, side) => {
      const going = [...inputs.keys()].filter((i) => best[0][i].time && best[side][i].time);
      contender.time(going.map((i) => inputs[i])).forEach(({ time }, k) => {
        best[side][going[k]].time = Math.min(best[side][going[k]].time, time);
      });
    });
  }
  return best;
}

/** A folder of the shaders that every contender takes, if it takes any. @type {(contenders: Contender[], shaders: string[]) => [Input[], number]} */
function oneFolder(contenders, shaders) {
  const folderOf = (/** @type {string[]} */ paths) => {
    const folder = newPath();
    fs.mkdirSync(folder);
    paths.forEach((path, i) => fs.copyFileSync(path, join(folder, String(i))));
    return [folder];
  };
  const alone = shaders.map((shader) => folderOf([shader]));
  const results = contenders.map((contender) => contender.time(alone)).filter((side, i) => !i || side.some(({ time }) => time));
  const taken = shaders.filter((_, i) => results.every((side) => side[i].time));
  return [taken.length ? [folderOf(taken)] : [], taken.length];
}

/** Our speed over the other's, on the inputs that both take. @type {(ours: Result[], other: Result[], member: keyof Result) => number} */
function ratio(ours, other, member) {
  const total = (/** @type {Result[]} */ side) => side.reduce((sum, each, i) => sum + (ours[i].time && other[i].time && each[member]), 0);
  return total(other) / total(ours);
}

/** @type {(name: string, contenders: Contender[], halves: string[][], all: string[]) => string} */
function measure(name, contenders, halves, all) {
  const [tuned, held] = halves.map((shaders) => {
    const inputsOf = features[name].inputs ?? ((some) => some.map((shader) => [shader]));
    const [inputs, count] = name === 'batch' ? oneFolder(contenders, shaders) : [inputsOf(shaders.slice(0, INPUTS), all), 0];
    const results = race(contenders, inputs);
    return { results, count: count || results[0].filter(({ time }) => time).length };
  });
  if (!held.count) return '0 | | ';
  const ratios = contenders.slice(1).flatMap((other, i) => {
    const [speed, tunedSpeed] = [held, tuned].map(({ results }) => ratio(results[0], results[i + 1], 'time'));
    const size = name === 'spirv' && 1 / ratio(held.results[0], held.results[i + 1], 'size');
    const sized = size && isFinite(size) ? `, at ${size.toFixed(2)} of its size` : '';
    return speed ? [`${speed.toFixed(2)} (${tunedSpeed.toFixed(2)}) × ${other.name}${sized}`] : [];
  });
  const time = held.results[0].reduce((sum, each) => sum + each.time, 0) / held.count / 1000;
  return `${held.count} | ${time.toFixed(time < 100 ? 1 : 0)} | ${ratios.join('; ')}`;
}

const bytecodes = {
  DXBC: shadersOf('corpus', 'dxbc', '.dxbc'),
  D3D9: shadersOf('corpus-d3d9', 'd3d9', '.d3d9'),
  DXIL: shadersOf('corpus-dxil', 'dxil', '.dxil'),
};
console.log('| Bytecode | Feature | Door | Size | Inputs | µs each | Our speed on the held-out half (and on the other) |');
console.log('| --- | --- | --- | --- | --- | --- | --- |');
for (const [bytecode, all] of Object.entries(bytecodes)) {
  const sizes = divide(all);
  for (const name of Object.keys(features)) {
    for (const [door, contenders] of Object.entries(doorsOf(name, bytecode))) {
      for (const [size, halves] of Object.entries(sizes)) {
        const row = [bytecode, name, door, size];
        if (chosen.test(row.join(' '))) console.log(`| ${row.join(' | ')} | ${measure(name, contenders, halves, all)} |`);
      }
    }
    for (const entry of fs.readdirSync(scratch)) fs.rmSync(join(scratch, entry), { recursive: true });
  }
}
