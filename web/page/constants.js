// The preview's constant buffers: their bytes, and the fields that edit them. With RDEF the fields are the author's
// variables, and without it the registers.
import { element, field, folder } from './dom.js';

/** @import {Binding, Member, Reflection} from '../module/api.js' */
/** @import {Preset} from './samples.js' */

/**
 * Up to four numbers side by side. `word` is a float, or its bits if written in hex.
 * @typedef {{name: string, offset: number, type: 'float' | 'double' | 'int' | 'word', values: string[]}} Row
 */

const REGISTER = 16;
/** Later rows keep their first values. */
const MOST_ROWS_SHOWN = 128;

/** @type {(member: Member) => Row['type']} */
const typeOf = ({ scalar }) => (scalar === 'double' ? 'double' : scalar?.includes('float') ? 'float' : 'int');
/** @type {(type: Row['type']) => number} */
const bytesOf = (type) => (type === 'double' ? 8 : 4);
/** @type {(size: number) => number} */
const padded = (size) => Math.max(Math.ceil(size / REGISTER), 1) * REGISTER;
/** How many vectors it is stored as, and their lanes. @type {(member: Member) => number[]} */
const vectorsOf = ({ class: kind, rows, columns }) => (kind === 'column-major' ? [columns, rows] : [rows, columns]);

/** From one element of an array to the next. @type {(member: Member) => number} */
function strideOf(member) {
  const last = member.members?.at(-1);
  if (last) return padded(last.offset + sizeOf(last));
  const [vectors, lanes] = vectorsOf(member);
  return vectors * padded(lanes * bytesOf(typeOf(member)));
}

/** @type {(member: Member) => number} */
function sizeOf(member) {
  const packed = !member.members && !member.elements && vectorsOf(member)[0] === 1;
  return packed ? vectorsOf(member)[1] * bytesOf(typeOf(member)) : strideOf(member) * Math.max(member.elements, 1);
}

/** Values with which most shaders draw something, and loops end soon. @type {(name: string, type: Row['type']) => number} */
const guess = (name, type) => (type === 'int' || /colou?r|tint|scale|exposure|intensity|alpha/i.test(name) ? 1 : 0.5);

/** @type {(member: Member, prefix: string, base: number, end: number) => Generator<Row>} */
function* memberRows(member, prefix, base, end) {
  const stride = Math.max(strideOf(member), REGISTER);
  const type = typeOf(member);
  const [vectors, lanes] = vectorsOf(member).map((count) => Math.min(count, 4));
  for (let i = 0, at = base + member.offset; i < Math.max(member.elements, 1) && at < end; i++, at += stride) {
    const name = prefix + member.name + (member.elements ? `[${i}]` : '');
    for (const inner of member.members ?? []) yield* memberRows(inner, `${name}.`, at, end);
    for (let vector = 0; member.scalar && !member.members && vector < vectors; vector++) {
      const values = Array.from({ length: lanes }, (_, lane) => (vectors > 1 ? +(lane === vector) : guess(name, type)));
      const offset = at + vector * padded(lanes * bytesOf(type));
      yield { name: vectors > 1 ? `${name}[${vector}]` : name, offset, type, values: values.map(String) };
    }
  }
}

/** @type {(view: DataView, row: Row, lane: number) => void} */
function store(view, { type, offset, values }, lane) {
  const at = offset + lane * bytesOf(type);
  const value = Number(values[lane]);
  if (at + bytesOf(type) > view.byteLength) return;
  if (type === 'double') view.setFloat64(at, value, true);
  else if (type === 'int' || /^0x/i.test(values[lane])) view.setUint32(at, value, true);
  else view.setFloat32(at, value, true);
}

/** Takes the row's values from the variable's initial value, if it has one. @type {(row: Row, member: Member) => Row} */
function withDefault(row, member) {
  const view = new DataView(Uint8Array.from(member.default?.match(/../g) ?? [], (byte) => parseInt(byte, 16)).buffer);
  const values = row.values.map((value, lane) => {
    const at = row.offset - member.offset + lane * bytesOf(row.type);
    if (at + bytesOf(row.type) > view.byteLength) return value;
    if (row.type === 'float') return String(Number(view.getFloat32(at, true).toPrecision(7)));
    return String(row.type === 'int' ? view.getInt32(at, true) : view.getFloat64(at, true));
  });
  return { ...row, values };
}

/** @type {(reflection: Reflection<'wgsl'>, binding: Binding, size: number) => Row[]} */
function rowsOf({ layouts, wgsl }, binding, size) {
  const layout = layouts.find(({ name, kind }) => name === binding.name && kind === 'cbuffer');
  if (layout) {
    const used = layout.members.filter((member) => member.used);
    return used.flatMap((member) => Array.from(memberRows(member, '', 0, size), (row) => withDefault(row, member)));
  }
  // A word that bounds a loop may be an integer, and as that the bits of 0.5 would stall the GPU.
  const own = wgsl.steeringWords.filter(
    ({ space, register }) => space === binding.space && register === binding.register,
  );
  const steering = new Set(own.map(({ offset }) => offset));
  const first = binding.role === 'declared' ? '0.5' : '0x0';
  return Array.from({ length: size / REGISTER }, (_, i) => ({
    name: `${binding.slot}[${i}]`,
    offset: i * REGISTER,
    type: 'word',
    values: [0, 4, 8, 12].map((lane) => (steering.has(i * REGISTER + lane) ? '0x0' : first)),
  }));
}

/** @type {(view: DataView, row: Row, changed: () => void) => HTMLElement} */
function editor(view, row, changed) {
  const inputs = row.values.map((value, lane) => {
    const input = element('input', { value, ariaLabel: `${row.name} ${'xyzw'[lane]}` });
    if (row.type === 'word') Object.assign(input, { type: 'text', title: 'A float, or its bits as 0x…' });
    else Object.assign(input, { type: 'number', step: row.type === 'int' ? '1' : '0.05' });
    input.oninput = () => {
      const valid = input.value.trim() !== '' && !Number.isNaN(Number(input.value));
      input.classList.toggle('wrong', !valid);
      if (!valid) return;
      row.values[lane] = input.value.trim();
      store(view, row, lane);
      changed();
    };
    return input;
  });
  return field(row.name, inputs);
}

/**
 * @param {Reflection<'wgsl'>} reflection
 * @param {Binding} binding
 * @param {Preset} preset
 * @param {() => void} changed Called after an edit has changed `bytes`.
 */
export function constantBuffer(reflection, binding, preset, changed) {
  const bytes = new ArrayBuffer(padded(binding.size ?? 0));
  const view = new DataView(bytes);
  const rows = rowsOf(reflection, binding, bytes.byteLength);
  for (const row of rows) {
    if (Object.hasOwn(preset, row.name)) row.values = preset[row.name].map(String);
    row.values.forEach((_, lane) => store(view, row, lane));
  }
  const fields = rows.slice(0, MOST_ROWS_SHOWN).map((row) => editor(view, row, changed));
  if (rows.length > fields.length) {
    fields.push(element('p', { className: 'faint' }, [`${rows.length - fields.length} more rows are not shown.`]));
  }
  return { bytes, controls: folder(`${binding.slot} ${binding.name ?? ''}`, rows.length <= 8, fields) };
}
