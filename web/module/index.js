// @ts-self-types="./api.d.ts"
// The package's functions. api.d.ts declares and describes them, and tsc checks this file against it.
import { Instance, LiftError } from './instance.js';
import { putOptions, readFlags, refuse, stages } from './options.js';

/** @import * as api from './api.js' */

export { LiftError };

/** By dxl_target. */
const targets = ['spirv', 'wgsl', 'ir', 'asm'];
const codeTargets = targets.slice(0, 2);
const CACHE_KEY_SIZE = 16;

/** @type {(target: string, names: string[]) => number} */
function targetNumber(target, names) {
  return names.includes(target) ? names.indexOf(target) : refuse(`the target must be one of ${names.join(', ')}`);
}

/** Copies a container in, and returns its address and size. @param {Instance} instance @param {api.Bytes} dxbc */
function putContainer(instance, dxbc) {
  let bytes;
  if (ArrayBuffer.isView(dxbc)) bytes = new Uint8Array(dxbc.buffer, dxbc.byteOffset, dxbc.byteLength);
  else if (typeof dxbc?.byteLength === 'number') bytes = new Uint8Array(dxbc);
  else refuse('a shader must be an ArrayBuffer or a view of one');
  return [instance.put(bytes), bytes.length];
}

/** @type {<T extends api.Target>(instance: Instance, target: T) => api.Code<T>} */
function resultCode(instance, target) {
  return /** @type {api.Code<typeof target>} */ (target === 'spirv' ? instance.resultWords() : instance.resultText());
}

/** @type {(instance: Instance, dxbc: api.Bytes, options: number) => number} */
function lift(instance, dxbc, options) {
  const { c, context, result } = instance;
  instance.check(c.dxl_lift(context, ...putContainer(instance, dxbc), options, result));
  return instance.own(instance.member(result), c.dxl_shader_free);
}

/** @type {(instance: Instance, shader: number, mask: number, options: number) => any} */
function reflect(instance, shader, mask, options) {
  instance.check(instance.c.dxl_reflect_json(instance.context, shader, mask, options, instance.result));
  return JSON.parse(instance.resultText());
}

/** @implements {api.Lifter} */
class Lifter {
  #module;
  #flags;
  #busy = false;
  /** @type {Instance | undefined} */
  #instance;

  /** @param {WebAssembly.Module} module */
  constructor(module) {
    this.#module = module;
    this.#instance = new Instance(module);
    this.#flags = readFlags(this.#instance);
    this.version = this.#instance.text(this.#instance.c.dxl_version());
  }

  /**
   * An exception that crosses the library, such as a trap or a callback's, may leave it halfway through anything.
   * The next call then starts a new instance, which also gives back the memory of one that ran out of it.
   * @template T
   * @param {api.Options | undefined} options
   * @param {(instance: Instance, options: number) => T} body
   */
  #call(options, body) {
    if (this.#busy) refuse('a lifter cannot be called from its own callback');
    const instance = (this.#instance ??= new Instance(this.#module));
    this.#busy = true;
    try {
      return body(instance, putOptions(instance, this.#flags, options));
    } catch (error) {
      const orderly = error instanceof LiftError && error.status !== 'out-of-memory' && !instance.interrupted;
      if (!orderly) this.#instance = undefined;
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      throw Object.assign(new LiftError('internal', `a fault of dxbc-lift: ${error.message}`), { cause: error });
    } finally {
      this.#busy = false;
      this.#instance?.release();
    }
  }

  /** @type {api.Lifter['translate']} */
  translate(dxbc, target, options) {
    const number = targetNumber(target, targets);
    return this.#call(options, (instance, handle) => {
      const { c, context, result } = instance;
      const notes = instance.check(c.dxl_translate(context, ...putContainer(instance, dxbc), number, handle, result));
      return { code: resultCode(instance, target), notes };
    });
  }

  /** @type {api.Lifter['reflect']} */
  reflect(dxbc, target, options) {
    const mask = target === 'both' ? 3 : 1 << targetNumber(target, [...codeTargets, 'both']);
    return this.#call(options, (instance, handle) => reflect(instance, lift(instance, dxbc, handle), mask, handle));
  }

  /** @type {api.Lifter['link']} */
  link(shaders, target, options) {
    const number = targetNumber(target, codeTargets);
    if (!Array.isArray(shaders)) refuse('the shaders must be an array');
    return this.#call(options, (instance, handle) => {
      const { c, context, result } = instance;
      const lifted = shaders.map((dxbc) => lift(instance, dxbc, handle));
      const list = instance.put(new Uint8Array(Uint32Array.from(lifted).buffer));
      const place = instance.allocate(4 * lifted.length + 4);
      const notes = instance.check(c.dxl_link(context, list, lifted.length, handle, place));
      const linked = lifted.map((_, i) => instance.own(instance.member(place, i), c.dxl_shader_free));
      const entries = linked.map((shader) => {
        const stageNotes = instance.check(c.dxl_emit(context, shader, number, handle, result));
        const code = resultCode(instance, target);
        const reflection = reflect(instance, shader, 1 << number, handle);
        return [stages[c.dxl_shader_stage(shader)], { code, notes: stageNotes, reflection }];
      });
      return { stages: Object.fromEntries(entries), notes };
    });
  }

  /** @type {api.Lifter['cacheKey']} */
  cacheKey(dxbc, target, options) {
    const number = targetNumber(target, targets);
    return this.#call(options, (instance, handle) => {
      const { c, context, result } = instance;
      instance.check(c.dxl_cache_key(context, ...putContainer(instance, dxbc), number, handle, result));
      const key = instance.bytes.subarray(result, result + CACHE_KEY_SIZE);
      return Array.from(key, (byte) => byte.toString(16).padStart(2, '0')).join('');
    });
  }
}

/** @type {(source: api.Source) => Promise<WebAssembly.Module>} */
async function compile(source) {
  if (source instanceof WebAssembly.Module) return source;
  if (typeof source === 'string' || source instanceof URL) {
    if (!String(source).startsWith('file:')) return compile(await fetch(source));
    // Node cannot fetch a file. The variable and the comments keep bundlers from looking for the module.
    const files = 'node:fs/promises';
    const { readFile } = await import(/* @vite-ignore */ /* webpackIgnore: true */ files);
    return compile(await readFile(new URL(source)));
  }
  if (!('headers' in source)) return WebAssembly.compile(/** @type {BufferSource} */ (source));
  if (!source.ok) throw new Error(`cannot load ${source.url}: status ${source.status}`);
  const streams = source.headers.get('content-type') === 'application/wasm';
  return streams ? WebAssembly.compileStreaming(source) : compile(await source.arrayBuffer());
}

/** @type {typeof api.load} */
export async function load(source = new URL('./dxbc-lift.wasm', import.meta.url)) {
  return new Lifter(await compile(await source));
}
