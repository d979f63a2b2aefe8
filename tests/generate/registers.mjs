// The registers of a generated program, and operands on them.
//
// Each lane holds one of two kinds of value, so that every driver must give the same bits:
//   BITS   any word. It may have come from a float, or look like a NaN or a denormal.
//   FLOAT  a multiple of 1/4 from -64 to 64. Sums of a few products of these are exact in any order, fused or not.
//          The sign of a zero is the driver's choice, so these are never read as bits.
import { floatBits, range } from '../gpu/words.mjs';

export const BITS = 'bits';
export const FLOAT = 'float';
export const LARGEST = 64;

export const hex = (word) => `0x${(word >>> 0).toString(16).padStart(8, '0')}`;
export const letters = (lanes) => lanes.map((lane) => 'xyzw'[lane]).join('');

/** Immediates that are the same in all four lanes. */
export const word = (bits) => `l(${range(4).fill(hex(bits)).join(', ')})`;
export const float = (value) => word(floatBits([value])[0]);

/** Some lanes of a register, `{name, kinds}`. As text it is a destination. */
export class Place {
  constructor(register, lanes) {
    Object.assign(this, { register, lanes });
  }

  toString() {
    return `${this.register.name}.${letters(this.lanes)}`;
  }

  /** The source that gives each lane its own value; or, of one lane, gives that to all. */
  get value() {
    return this.lanes.length === 1 ? String(this) : `${this.register.name}.xyzw`;
  }

  /** What each of the four lanes holds, or undefined if it is not in the place. */
  get kinds() {
    return this.register.kinds.map((kind, lane) => (this.lanes.includes(lane) ? kind : undefined));
  }
}

/** The lanes of a register that hold a kind; without one, all that hold anything. */
export const lanesOf = ({ kinds }, kind) => range(4).filter((lane) => kinds[lane] && (!kind || kinds[lane] === kind));

/** A swizzle that gives each lane the kind that `wanted` has there, or undefined if the register lacks one. */
export function swizzle(dice, register, wanted) {
  if (wanted.some((kind) => !lanesOf(register, kind).length)) return undefined;
  const straight = dice.chance(0.3);
  const fits = (kind, lane) => straight && lanesOf(register, kind).includes(lane);
  return letters(wanted.map((kind, lane) => (fits(kind, lane) ? lane : dice.pick(lanesOf(register, kind)))));
}

export const immediate = (dice, wanted) => `l(${wanted.map((kind) => (kind ? hex(dice.value(kind)) : 0)).join(', ')})`;
