// Runs a shader on a driver: translates it, turns the request into a job, and talks to the driver's runner.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { createInterface } from 'node:readline';
import { build, countOf, dxbcLift, scratch, skip, source } from '../support/judges.mjs';
import { cornerBuffer, feeder } from './feeder.mjs';
import { arrayOf, stringify, toWords, wordsOf } from './words.mjs';

const vulkanRunner = join(build, 'tests', 'gpu', 'vulkan-runner');
const executorRunner = join(build, 'tests', 'gpu', 'executor-runner');
const webgpuRunner = join(source, 'tests', 'gpu', 'webgpu', 'main.mjs');

// Each command runs after judges.sh, with the runner and then the driver's own arguments as "$@".
const vulkan = (icd) => ({ target: 'spirv', runner: vulkanRunner, command: `use_driver ${icd}; need spirv-as; "$@"` });
const drivers = {
  lavapipe: vulkan('lavapipe'),
  'debian-lavapipe': vulkan('debian-lavapipe'),
  swiftshader: vulkan('swiftshader'),
  vulkan: { target: 'spirv', runner: vulkanRunner, command: 'need spirv-as; "$@" --device "${DXL_DEVICE:-}"' },
  dawn: { target: 'wgsl', runner: webgpuRunner, command: 'webgpu dawn "$@" lavapipe' },
  'dawn-swiftshader': { target: 'wgsl', runner: webgpuRunner, command: 'webgpu dawn "$@" swiftshader' },
  naga: { target: 'wgsl', runner: webgpuRunner, command: 'webgpu deno "$@" lavapipe' },
  executor: { target: 'dxbc', runner: executorRunner, command: '"$@"' },
  native: { target: 'dxbc', runner: executorRunner, command: `"$@" '${join(build, 'libdxbclift-native.so')}'` },
};

/** What the command prints. */
export function lift(args, input) {
  const { status, stdout, stderr, error } = spawnSync(dxbcLift, args, { input, maxBuffer: 1 << 28 });
  if (status !== 0) throw error ?? new Error(`dxbc-lift ${args.join(' ')}: ${stderr}`);
  return stdout;
}

let made = 0;
const scratchPath = (suffix) => join(scratch, `${made++}${suffix}`);

/** The path of a container that holds the listing. */
export function assemble(listing) {
  const path = scratchPath('.dxbc');
  lift(['assemble', '-', '-o', path], listing);
  return path;
}

const remembered = (cache, key, make) => cache.get(key) ?? cache.set(key, make()).get(key);
const reflections = new Map();
const translations = new Map();

/** A test's own flags come last, and so replace the counts that WGSL needs for these shaders. */
const withCounts = (paths, flags) => [...paths.flatMap((path) => countOf(path).flags), ...flags];

/** The document that `--reflect` prints. Like translate(), it reads a path once. */
export const reflect = (path, flags = []) =>
  remembered(reflections, String([path, flags]), () => JSON.parse(lift([path, '--reflect', ...withCounts([path], flags)])));

/** The executor binds by SPIR-V's section, less the outputs that are only declared for the next stage's sake. */
function sectionOf({ spirv, wgsl }, target) {
  if (target !== 'dxbc') return { spirv, wgsl }[target];
  return { ...spirv, outputs: spirv.outputs?.filter(({ register, system }) => register !== null || system) };
}

/** A stage of a job, from a shader's reflection and the bytes of its code. */
export const stageOf = (reflection, target, code) => ({
  ...sectionOf(reflection, target),
  stage: reflection.stage,
  code: target === 'wgsl' ? code.toString() : wordsOf(code),
});

/** A stage of a job: the code with its target's section of the reflection. A refusal throws, with `refused` set. */
export function translate(path, target, flags = []) {
  return remembered(translations, String([path, target, flags]), () => {
    const reflection = reflect(path, flags);
    const section = sectionOf(reflection, target);
    if (section.error) throw Object.assign(new Error(section.error), { refused: true });
    const code = target === 'dxbc' ? readFileSync(path) : lift([path, `--${target}`, ...withCounts([path], flags)]);
    return stageOf(reflection, target, code);
  });
}

/** The stages that `dxbc-lift link` makes of some shaders, with their `plan` if they have one. */
export function link(paths, target, flags = []) {
  const folder = scratchPath('');
  lift(['link', ...paths, `--${target}`, '-o', folder, ...withCounts(paths, flags)]);
  const { stages, plan } = JSON.parse(readFileSync(join(folder, 'pipeline.json')));
  const linked = Object.entries(stages).map(([name, { module, reflection }]) => ({
    ...stageOf(reflection, target, readFileSync(join(folder, module))),
    name,
  }));
  rmSync(folder, { recursive: true });
  return Object.assign(linked, { plan });
}

/** The DXGI format that holds four components of a type unconverted. */
export const wideFormat = (type) => `R32G32B32A32_${{ f32: 'FLOAT', u32: 'UINT', i32: 'SINT' }[type]}`;

/** A target for each colour output. */
function defaultTargets(pixel) {
  const targets = [];
  for (const { location, type } of pixel?.locations.filter(({ output }) => output) ?? []) {
    targets[location] = wideFormat(type);
  }
  return Array.from(targets, (format) => format ?? null);
}

/** One buffer of whole attributes for the vertices, and one for the instances. Values are numbers, by semantic. */
function vertexInput(vertex, { vertices = {}, instances = {} }) {
  const nameOf = ({ semantic, semanticIndex }) => semantic + semanticIndex;
  const attributes = vertex.inputs.filter(({ system, used }) => !system && used);

  return [vertices, instances].flatMap((values) => {
    const perInstance = values === instances;
    const own = attributes.filter((input) => nameOf(input) in instances === perInstance);
    const count = Math.max(1, ...Object.values(values).map((list) => list.length));
    const words = new Uint32Array(count * own.length * 4);
    own.forEach((input, index) => {
      values[nameOf(input)]?.forEach((value, item) => {
        words.set(wordsOf(arrayOf[input.type].from(value)), (item * own.length + index) * 4);
      });
    });
    const layout = own.map((input, index) => ({
      name: nameOf(input),
      location: input.location,
      format: wideFormat(input.type),
      offset: index * 16,
    }));
    return own.length ? [{ layout: { stride: own.length * 16, perInstance, attributes: layout }, data: [words] }] : [];
  });
}

/** Sets each override to the word that it replaces in `buffers`, which holds constant buffers by slot. */
function withOverrides(stage, buffers) {
  if (!buffers) return stage;
  const wordOf = ({ register, offset }) => toWords(buffers[`b${register}`].data[0])[offset / 4];
  return { ...stage, overrides: stage.overrides.map((override) => ({ ...override, word: wordOf(override) })) };
}

const jobFields = ['bind', 'dispatch', 'size', 'clear', 'depthRange', 'draw', 'runs', 'runFor', 'fresh', 'timesOnly', 'captures', 'stepBudget', 'waveSize'];
const planFields = ['capacity', 'read', 'captured', 'slice'];
const pipelineFields = ['topology', 'controlPoints', 'cull', 'samples', 'dualSource', 'unboundedCount', 'unguarded', 'unclippedDepth'];

/** Whether WebGPU runs the request by a plan. */
function needsPlan({ shader, flags = [], link: linked = false }) {
  if (!Array.isArray(shader) || shader.some((item) => typeof item !== 'string')) return false;
  const has = (stage) => shader.some((path) => reflect(path).stage === stage);
  const namesSlice = (path) => reflect(path).spirv.outputs?.some(({ system }) => /^(layer|viewport)$/.test(system));
  const sliced = linked && shader.some(namesSlice);
  return has('vertex') && (has('geometry') || has('hull') || flags.includes('--stream-output') || sliced);
}

/** A plan has the topology and the input layout in its code. */
function linkWithLayout({ shader, flags = [], topology = 'patch-list', ...request }) {
  const vertex = shader.map((path) => reflect(path)).find(({ stage }) => stage === 'vertex').spirv;
  const attributes = vertexInput(vertex, request).flatMap(({ layout }, slot) =>
    layout.attributes.map(
      ({ name, format, offset }) => `--attribute=${name}=${format},${slot},${offset}${layout.perInstance ? ',1' : ''}`,
    ),
  );
  const stated = topology === 'patch-list' ? [] : ['--topology', topology];
  return Object.assign(link(shader, 'wgsl', [...attributes, ...stated, ...flags]), { vertex });
}

/** The job for a request: see README.md. */
export function makeJob(request, target) {
  const { shader, flags } = request;
  const ready = (item) => (typeof item === 'string' ? translate(item, target, flags) : item);
  const planned = target === 'wgsl' && needsPlan(request) && linkWithLayout(request);
  const translated = planned || (request.link ? link(shader, target, flags) : [shader].flat().map(ready));
  const stages = translated.map((stage) => withOverrides(stage, request.overrides));
  const job = { pipeline: { stages, plan: planned.plan } };
  for (const key of pipelineFields) job.pipeline[key] = request[key];
  for (const key of [...jobFields, ...planFields]) job[key] = request[key];
  const [vertex, pixel] = ['vertex', 'pixel'].map((name) => stages.find(({ stage }) => stage === name));
  if (!vertex && !pixel) return job;

  const targets = request.targets ?? defaultTargets(pixel);
  const depth = request.depth ?? pixel?.outputs.some(({ system }) => system === 'depth');
  Object.assign(job.pipeline, { targets, depth });
  if (vertex) {
    const buffers = vertexInput(planned.vertex ?? vertex, request);
    job.pipeline.vertexBuffers = buffers.map(({ layout }) => layout);
    job.vertexBuffers = buffers.map(({ data }) => ({ data }));
    job.indexBuffer = request.indices && { data: [Uint32Array.from(request.indices)] };
    const bases = vertex.bindings.find(({ role }) => role === 'draw-bases');
    const { firstVertex = 0, firstInstance = 0 } = request.draw ?? {};
    if (bases) job.bind = { [bases.slot]: { data: [Uint32Array.of(firstVertex, firstInstance)] }, ...job.bind };
  } else {
    if (target !== 'dxbc') stages.unshift(feeder(pixel, target));
    job.bind = { ...job.bind, corners: cornerBuffer(pixel.inputs, request) };
  }
  return job;
}

/** A runner's process. One that crashes or hangs fails its job, and the next job starts another. */
class Driver {
  #child;
  #lines;
  #turn = Promise.resolve();

  constructor(name, { validate = true, args = [], env = {}, timeout = 120 }) {
    const { target, runner, command } = drivers[name];
    if (!existsSync(runner)) skip(`${runner} is not built`);
    const own = runner === vulkanRunner && validate ? ['--validate', ...args] : args;
    const support = join(source, 'tests', 'support', 'judges.sh');
    Object.assign(this, { name, target, env, timeout, argv: ['-c', `. "$0"; ${command}`, support, runner, ...own] });
  }

  /** Dawn prints its compiler's warnings on standard output too. */
  async #nextAnswer() {
    for (let line; !(line = await this.#lines.next()).done;) {
      if (line.value.startsWith('{"')) return JSON.parse(line.value);
      if (line.value) console.error(line.value);
    }
    return undefined;
  }

  async #exchange(job) {
    if (!this.#child) {
      const env = { ...process.env, ...this.env };
      this.#child = spawn('bash', this.argv, { env, stdio: ['pipe', 'pipe', 'inherit'], detached: true });
      this.#child.stdin.on('error', () => {}); // A runner that has died is reported below.
      this.#child.ended = new Promise((resolve) => this.#child.on('close', resolve));
      this.#lines = createInterface({ input: this.#child.stdout })[Symbol.asyncIterator]();
    }
    const child = this.#child;
    const timer = setTimeout(() => process.kill(-child.pid, 'SIGKILL'), this.timeout * 1000);
    child.stdin.write(`${stringify(job)}\n`);
    const answer = await this.#nextAnswer();
    clearTimeout(timer);
    if (answer) return answer;
    this.#child = undefined;
    const status = await child.ended;
    if (status === 77) process.exit(77);
    return { error: status === null ? `no answer in ${this.timeout} s` : `the runner ended with status ${status}` };
  }

  /** Runs a job. An error throws, with `lacks` set if the device is without something that the job needs. */
  async submit(job) {
    const result = await (this.#turn = this.#turn.catch(() => {}).then(() => this.#exchange(job)));
    if (result.error) throw Object.assign(new Error(`${this.name}: ${result.error}`), result);
    const after = Object.entries(result.after ?? {}).map(([key, { data = [], counter }]) => {
      const subresources = data.map(toWords);
      const counters = counter && toWords(counter[0]);
      return [key, { words: subresources[0], subresources, counters, counter: counters?.[0] }];
    });
    return { ...result, after: Object.fromEntries(after) };
  }

  async run(request) {
    return this.submit(makeJob(request, this.target));
  }

  async close() {
    this.#child?.stdin.end();
    await this.#child?.ended;
    this.#child = undefined;
  }
}

/** Starts a driver, or ends the process as a skipped test if it is not installed. */
export async function openDriver(name, options = {}) {
  const driver = new Driver(name, options);
  driver.device = (await driver.submit({})).device;
  return driver;
}
