// @ts-self-types="./api.d.ts"
// The package's functions. api.d.ts declares and describes them, and tsc checks this file against it.
import { Instance, LiftError } from './instance.js';
import { putOptions, readFlags, refuse } from './options.js';

/** @import * as api from './api.js' */

export { LiftError };

/** By dxl_target. */
const targets = ['spirv', 'wgsl', 'ir', 'asm'];
const codeTargets = targets.slice(0, 2);
const CACHE_KEY_SIZE = 16;
/** Where the dxl_bytes of a dxl_pipeline or a dxl_reflection is. */
const BYTES_AFTER_TARGET = 4;

/** @type {(target: string, names: string[]) => number} */
function targetNumber(target, names) {
  const number = names.indexOf(target);
  return number >= 0 ? number : refuse(`the target must be one of ${names.join(', ')}`);
}

/** @param {api.Bytes} dxbc */
function bytesOf(dxbc) {
  if (dxbc instanceof Uint8Array) return dxbc;
  if (ArrayBuffer.isView(dxbc)) return new Uint8Array(dxbc.buffer, dxbc.byteOffset, dxbc.byteLength);
  if (typeof dxbc?.byteLength === 'number') return new Uint8Array(dxbc);
  return refuse('a shader must be an ArrayBuffer or a view of one');
}

/** @type {<T extends api.Target>(instance: Instance, place: number, target: T) => api.Code<T>} */
function takeCode(instance, place, target) {
  const code = target === 'spirv' ? instance.takeWords(place) : instance.takeText(place);
  return /** @type {api.Code<typeof target>} */ (code);
}

/** @type {(instance: Instance, dxbc: api.Bytes, options: number) => number} */
function lift(instance, dxbc, options) {
  const { c, context, result } = instance;
  const bytes = bytesOf(dxbc);
  instance.check(c.dxl_lift(context, instance.put(bytes), bytes.length, options, result));
  return instance.own(instance.member(result), c.dxl_shader_free);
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
      const bytes = bytesOf(dxbc);
      const notes = instance.check(c.dxl_translate(context, instance.put(bytes), bytes.length, number, handle, result));
      return { code: takeCode(instance, result, target), notes };
    });
  }

  /** @type {api.Lifter['reflect']} */
  reflect(dxbc, target, options) {
    return JSON.parse(this.reflectJson(dxbc, target, options));
  }

  /** @type {api.Lifter['reflectJson']} */
  reflectJson(dxbc, target, options) {
    const mask = target === 'both' ? 3 : 1 << targetNumber(target, [...codeTargets, 'both']);
    return this.#call(options, (instance, handle) => {
      const { c, context, result } = instance;
      instance.check(c.dxl_reflect_json(context, lift(instance, dxbc, handle), mask, handle, result));
      return instance.takeText(result);
    });
  }

  /** @type {api.Lifter['link']} */
  link(shaders, target, options) {
    const number = targetNumber(target, codeTargets);
    if (!Array.isArray(shaders)) refuse('the shaders must be an array');
    return this.#call(options, (instance, handle) => {
      const { c, context, result } = instance;
      const list = instance.putWords(Array.from(shaders, (dxbc) => lift(instance, dxbc, handle)));
      const notes = instance.check(c.dxl_link(context, list, shaders.length, number, handle, result));
      const pipeline = instance.member(result);
      const json = instance.takeText(pipeline + BYTES_AFTER_TARGET);
      const { stages, plan } = JSON.parse(json);
      for (let i = 0, module; (module = c.dxl_pipeline_module(pipeline, i)); i++) {
        const name = instance.text(instance.member(module));
        const code = takeCode(instance, instance.member(module, 1) + BYTES_AFTER_TARGET, target);
        stages[name] = { code, reflection: stages[name].reflection };
      }
      return { stages, plan, json, notes };
    });
  }

  /** @type {api.Lifter['cacheKey']} */
  cacheKey(dxbc, target, options) {
    const number = targetNumber(target, targets);
    return this.#call(options, (instance, handle) => {
      const { c, context, result } = instance;
      if (Array.isArray(dxbc)) {
        const list = instance.putWords(Array.from(dxbc, bytesOf).flatMap((bytes) => [instance.put(bytes), bytes.length]));
        instance.check(c.dxl_link_cache_key(context, list, dxbc.length, number, handle, result));
      } else {
        const bytes = bytesOf(/** @type {api.Bytes} */ (dxbc));
        instance.check(c.dxl_cache_key(context, instance.put(bytes), bytes.length, number, handle, result));
      }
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
