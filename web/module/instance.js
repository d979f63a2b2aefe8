// One running copy of the library: its memory, its context, and the three functions that it imports.
// Whatever a call allocates is freed by release(), however the call ends.

/** @import {Note, Status} from './api.js' */
/** @typedef {(stage: number, kind: number, space: number, register: number, option: number) => number | undefined} SlotAnswer */

/** @type {Status[]} From dxl_status 1 on. */
const statuses = ['argument', 'out-of-memory', 'not-dxbc', 'malformed', 'checksum', 'unsupported', 'limit', 'internal'];
/** @type {Note['kind'][]} */
const noteKinds = ['repair', 'assumption', 'approximation'];

/** The arguments of most calls fit in this many bytes, and then cost no calls of malloc and free. */
const SCRATCH_SIZE = 64 << 10;

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export class LiftError extends Error {
  /** @param {Status} status @param {string} message @param {Note[]} notes */
  constructor(status, message, notes = []) {
    super(message);
    this.name = 'LiftError';
    this.status = status;
    this.notes = notes;
  }
}

/** @type {(status: number) => Status} */
export const statusName = (status) => statuses[status - 1] ?? 'internal';

/** A running module that is built on src/base, and the ways into its memory. */
export class Machine {
  /** The exported functions. @type {Record<string, (...words: number[]) => number>} */
  c;

  #memory;
  #stackPointer;
  #bytes = new Uint8Array();
  #words = new Uint32Array();
  /** @type {[(pointer: number) => unknown, number][]} */
  #owned = [];
  #scratch;
  #scratchUsed = 0;

  /** @param {WebAssembly.Module} module @param {Record<string, (...words: any[]) => unknown>} imports */
  constructor(module, imports) {
    const { exports } = new WebAssembly.Instance(module, { env: { ...imports, ...this.#jumps() } });
    this.c = /** @type {Machine['c']} */ (exports);
    this.#memory = /** @type {WebAssembly.Memory} */ (exports.memory);
    this.#stackPointer = /** @type {WebAssembly.Global} */ (exports.__stack_pointer);
    this.c.web_set_salt(Math.random() * 2 ** 32, Math.random() * 2 ** 32);
    this.#scratch = this.c.malloc(SCRATCH_SIZE);
  }

  /**
   * setjmp and longjmp, for src/base/work.c. What is thrown is the address of the exit.
   * @returns {Record<string, (...words: number[]) => unknown>}
   */
  #jumps() {
    return {
      host_try: (exit, step, work, argument) => {
        const stack = this.#stackPointer.value;
        try {
          this.c.web_step(step, work, argument);
        } catch (thrown) {
          if (thrown !== exit) throw thrown;
          this.#stackPointer.value = stack;
        }
      },
      host_throw: (exit) => {
        throw exit;
      },
    };
  }

  // Growing the memory empties the views of it.
  get bytes() {
    if (!this.#bytes.length) this.#bytes = new Uint8Array(this.#memory.buffer);
    return this.#bytes;
  }

  get words() {
    if (!this.#words.length) this.#words = new Uint32Array(this.#memory.buffer);
    return this.#words;
  }

  /** @param {number} pointer @param {(pointer: number) => unknown} free */
  own(pointer, free) {
    if (!pointer) throw new LiftError('out-of-memory', 'out of memory');
    this.#owned.push([free, pointer]);
    return pointer;
  }

  release() {
    for (let owned; (owned = this.#owned.pop());) owned[0](owned[1]);
    this.#scratchUsed = 0;
  }

  /** @param {number} size */
  allocate(size) {
    const used = this.#scratchUsed;
    if (size >= SCRATCH_SIZE - used) return this.own(size < 2 ** 31 ? this.c.malloc(size) : 0, this.c.free);
    this.#scratchUsed += (size + 15) & ~15;
    return this.#scratch + used;
  }

  /** Copies the bytes in, with a NUL after them. @param {Uint8Array} bytes */
  put(bytes) {
    const pointer = this.allocate(bytes.length + 1);
    const memory = this.bytes;
    memory.set(bytes, pointer);
    memory[pointer + bytes.length] = 0;
    return pointer;
  }

  /** @param {string} text */
  putText(text) {
    const most = text.length * 3;
    const pointer = this.allocate(most + 1);
    const memory = this.bytes;
    memory[pointer + encoder.encodeInto(text, memory.subarray(pointer, pointer + most)).written] = 0;
    return pointer;
  }

  /** @param {number[]} words */
  putWords(words) {
    const pointer = this.allocate(words.length * 4);
    this.words.set(words, pointer / 4);
    return pointer;
  }

  /** The nth word of a struct. @param {number} pointer */
  member(pointer, n = 0) {
    return this.words[pointer / 4 + n];
  }

  /** @param {number} pointer @param {number} end */
  text(pointer, end = this.bytes.indexOf(0, pointer)) {
    return decoder.decode(this.bytes.subarray(pointer, end));
  }

  /** Copies out what a dxl_bytes points to. @param {number} place */
  takeText(place) {
    const start = this.member(place);
    return this.text(start, start + this.member(place, 1));
  }

  /** @param {number} place */
  takeWords(place) {
    const { words } = this;
    const start = words[place >>> 2] >>> 2;
    return words.slice(start, start + (words[(place >>> 2) + 1] >>> 2));
  }
}

export class Instance extends Machine {
  context;
  /** Where a call puts its result: 16 bytes. */
  result;
  /** @type {SlotAnswer | undefined} */
  answerSlot;
  /** Whether answerSlot has thrown, and so left the library in the middle of a call. */
  interrupted = false;

  /** @param {WebAssembly.Module} module */
  constructor(module) {
    super(module, {
      host_slot: (_user, stage, kind, space, register, option, place) => {
        this.interrupted = true;
        const value = this.answerSlot?.(stage, kind, space >>> 0, register >>> 0, option);
        this.interrupted = false;
        if (value !== undefined) this.words[place / 4] = value;
        return value !== undefined;
      },
    });
    this.context = this.c.dxl_context_new(0);
    this.result = this.c.malloc(16);
  }

  release() {
    super.release();
    this.answerSlot = undefined;
  }

  /** Returns the notes of the context's last call, or throws its error. @param {number} status */
  check(status) {
    /** @type {Note[]} */
    const notes = [];
    for (let note; (note = this.c.dxl_context_note(this.context, notes.length));) {
      notes.push({ kind: noteKinds[this.member(note)], message: this.text(this.member(note, 1)) });
    }
    if (status) throw new LiftError(statusName(status), this.text(this.c.dxl_context_error(this.context)), notes);
    return notes;
  }
}
