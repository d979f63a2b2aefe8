// What every JavaScript test imports: the command under test, the shaders and WebGPU.
// It runs under Node, where WebGPU is Dawn with Tint, and under Deno, where it is wgpu with naga.
// A function that needs something that is not installed ends the process as a skipped test.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import process from 'node:process';
import { fileURLToPath, pathToFileURL } from 'node:url';

const { env } = process;
const cache = env.DXL_CACHE || join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'dxbc-lift');
const shellSupport = fileURLToPath(new URL('judges.sh', import.meta.url));

export const source = env.DXL_SOURCE || fileURLToPath(new URL('../..', import.meta.url));
export const build = env.DXL_BUILD || join(source, 'build');
export const dxbcLift = join(build, 'dxbc-lift');
export const fixtures = env.DXL_FIXTURES || join(source, 'data', 'dxbc');
export const nodeModules = join(cache, 'npm', 'node_modules');
export const full = env.DXL_FULL === '1';
export const isDeno = 'Deno' in globalThis;

/** A folder that is removed when the process exits. */
export const scratch = mkdtempSync(join(tmpdir(), 'dxbc-lift-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

export function skip(reason) {
  console.error(`skipped: ${reason}`);
  process.exit(77);
}

/** The path of corpus, corpus-containers or vectors. */
export function shared(folder) {
  if (!env.DXL_SHARED || !existsSync(join(env.DXL_SHARED, folder))) {
    skip(`DXL_SHARED does not name a folder that holds ${folder}/`);
  }
  return join(env.DXL_SHARED, folder);
}

function shadersUnder(folder, extension = '.dxbc') {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return shadersUnder(path, extension);
    return path.endsWith(extension) ? [path] : [];
  });
}

export const corpusFiles = () => shadersUnder(shared('corpus')).sort();
export const fixtureFiles = () => shadersUnder(fixtures).sort();

export const dxilFixtureFiles = () => shadersUnder(join(source, 'data', 'dxil'), '.dxil').sort();

/** The shaders of the DXIL corpus that are of the six classic stages, less one that traces rays. */
export function dxilFiles() {
  const manifest = readFileSync(join(shared('corpus-dxil'), 'MANIFEST.tsv'), 'utf8');
  return manifest.match(/^\S+(?=\t[vpcghd]s_6)/gm).filter((path) => !path.includes('rayquery')).map((path) => join(shared('corpus-dxil'), path));
}

/** Whether a container holds DXIL, whatever its name. */
export const isDxil = (path) => /DXIL[^]{12}DXIL/.test(readFileSync(path, 'latin1'));

/** The whole programs of the Direct3D 9 corpus, or its fragments. */
export const d3d9Files = ({ fragments = false } = {}) =>
  shadersUnder(shared('corpus-d3d9'), '.d3d9').filter((path) => path.includes('/fragments/') === fragments).sort();

/** The shaders that WGSL takes only with a count, each with what the refusal names and with flags that state one. */
const counted = [
  [/^(bindless\.[cdgp]s_5_1|SM51_test)\./, 'descriptor arrays', '--unbounded=8'],
  [/^bindless-(bindless_(bufinfo|cbv|samplers|srv|uav)|ps_divergent_buffer_index_varying)/, 'descriptor arrays', '--unbounded=8'],
  [/^descriptors-((rw)?tex.d_array_reinterpretation|static_sampler_dynamic_index|typed_buffer_many_objects)\./, 'descriptor arrays', '--unbounded=8'],
  [/^(pso-descriptor_range_validation|sm_advanced-vs_instance_input_nonuniform_workarounds)\./, 'descriptor arrays', '--unbounded=8'],
  [/^(ResourceDefinitions(_5_1)?|TiledResources)\./, 'multisampled arrays', '--layers=t11=2'],
  [/^Texture_Texture2DMSArray\./, 'multisampled arrays', '--layers=t0=2'],
  [/^getdim\./, 'multisampled arrays', '--layers=t3=2'],
  [/^textures-multisample-array\./, 'multisampled arrays', '--layers=t15=2'],
];

/** For such a shader, the `refusal` and the `flags`. Any other needs no flags. */
export function countOf(path) {
  const [, refusal, ...flags] = counted.find(([names]) => names.test(basename(path))) ?? [];
  return { refusal, flags };
}

/** Every nth item, or every item under DXL_FULL=1. */
export const sample = (items, n) => items.filter((_, index) => full || index % n === 0);

/** Runs a command of judges.sh, which alone knows where the drivers and Deno are, and passes on a skip. */
function shell(command, args, options) {
  const result = spawnSync('bash', ['-c', `. "$0"; ${command}`, shellSupport, ...args], options);
  if (result.status === 77) process.exit(77);
  return result;
}

/** Runs `fxc` or `dxc` once on jobs, each a list of arguments, and returns its messages. A job that fails writes no file. */
export function microsoftCompile(compiler, jobs) {
  const input = jobs.flatMap((job) => [...job, '--']).join('\n');
  const { status, stderr } = spawnSync(join(source, 'scripts', compiler), ['compile'], { input, encoding: 'utf8', maxBuffer: Infinity });
  if (status === 77) skip(stderr);
  return stderr;
}

/** Makes this process and its children see one Vulkan driver: lavapipe, debian-lavapipe or swiftshader. */
export function useDriver(name) {
  const options = { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] };
  const { status, stdout } = shell('use_driver "$1"; printf %s "$VK_DRIVER_FILES"', [name], options);
  if (status !== 0) throw new Error(`cannot use the driver ${name}`);
  env.VK_ICD_FILENAMES = env.VK_DRIVER_FILES = stdout;
  env.XDG_RUNTIME_DIR ||= scratch;
}

/** Runs a script (a path or a file URL) under 'dawn' or 'deno', and returns its exit status. */
export function runWebgpu(implementation, script, args = []) {
  const path = String(script).startsWith('file:') ? fileURLToPath(script) : script;
  return shell('webgpu "$@"', [implementation, path, ...args], { stdio: 'inherit' }).status ?? 1;
}

// Dawn crashes if its instance is collected while a device lives.
const instances = [];

/**
 * Returns what a browser calls navigator.gpu, and defines GPUBufferUsage and the other globals.
 * `driver` is a name for useDriver(), or 'null' for Dawn's back end that only validates.
 * Dawn keeps Node's event loop alive, so end with process.exit().
 */
export async function loadWebgpu(driver) {
  if (driver !== 'null') useDriver(driver);
  if (isDeno) return navigator.gpu;
  const entry = join(nodeModules, 'webgpu', 'index.js');
  if (!existsSync(entry)) skip('the npm package webgpu is missing; scripts/install-judges installs it');
  const dawn = await import(pathToFileURL(entry));
  Object.assign(globalThis, dawn.globals);
  instances.push(dawn.create([driver === 'null' ? 'backend=null' : 'backend=vulkan']));
  return instances.at(-1);
}

/** A device with every feature and the highest limits of its adapter. */
export async function openDevice(driver) {
  const gpu = await loadWebgpu(driver);
  const adapter = await gpu.requestAdapter();
  if (!adapter) throw new Error(`WebGPU finds no adapter on the driver ${driver}`);
  instances.push(adapter);
  const requiredLimits = {};
  for (const name in adapter.limits) {
    if (typeof adapter.limits[name] === 'number') requiredLimits[name] = adapter.limits[name];
  }
  // wgpu also lists features of its own, which no browser has.
  const requiredFeatures = [...adapter.features].filter((name) => standardFeatures.test(name));
  return adapter.requestDevice({ requiredFeatures, requiredLimits });
}

const standardFeatures =
  /^(core-features-and-limits|clip-distances|dual-source-blending|primitive-index|shader-f16|subgroups|subgroup-size-control|float32-(filterable|blendable)|texture-formats-tier\d|bgra8unorm-storage|rg11b10ufloat-renderable|depth-clip-control|depth32float-stencil8|indirect-first-instance|timestamp-query)$/;
