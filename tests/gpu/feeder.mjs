// The vertex shader that feeds a pixel shader, written from the pixel shader's reflection without the translator.
//
// It draws one clockwise triangle that covers the target, and copies each corner's values from a constant buffer that
// holds, for each of the three corners, the 32 input registers and then the position.
import { execFileSync } from 'node:child_process';
import { floatBits, toWords, wordsOf } from './words.mjs';

const POSITION = 32;
const REGISTERS = 33;
const CORNER_BYTES = 3 * REGISTERS * 16;

/**
 * The buffer for `inputs`, which maps a register ("v1") or a semantic ("TEXCOORD0") to its words: one list for all
 * pixels, or three, for the top left corner, for twice the width to its right, and for twice the height below it.
 */
export function cornerBuffer(varyings, { inputs = {}, z = 0.5, w = 1 }) {
  const words = new Uint32Array(CORNER_BYTES / 4);
  for (const [name, value] of Object.entries(inputs)) {
    const varying = varyings.find(({ semantic, semanticIndex }) => name === semantic + semanticIndex);
    const register = varying?.register ?? Number(/^v(\d+)$/.exec(name)?.[1]);
    if (Number.isNaN(register)) throw new Error(`the pixel shader has no input ${name}`);
    const corners = Array.isArray(value) ? value : [value, value, value];
    corners.forEach((list, corner) => {
      words.set(wordsOf(toWords(list)), (corner * REGISTERS + register) * 4 + (varying?.component ?? 0));
    });
  }
  [[-1, 1], [3, 1], [-1, -3]].forEach(([x, y], corner) => {
    words.set(floatBits([x * w, y * w, z * w, w]), (corner * REGISTERS + POSITION) * 4);
  });
  return { type: 'constant', data: [words] };
}

function spirvText({ locations, inputs }, set) {
  const typeOf = (type, width) => `%${type}x${width}`;
  const distances = ['clip', 'cull'].flatMap((kind) => {
    const parts = inputs.filter(({ system }) => system === `${kind}-distance`);
    const builtIn = kind === 'clip' ? 'ClipDistance' : 'CullDistance';
    const length = Math.max(...parts.map(({ element, width }) => element + width));
    return parts.some(({ used }) => used) ? [{ kind, builtIn, parts, length }] : [];
  });
  const variables = [
    { register: POSITION, component: 0, width: 4, type: 'f32', decorations: ['BuiltIn Position'] },
    ...locations.map((at) => ({ ...at, decorations: [`Location ${at.location}`, `Component ${at.component}`] })),
  ];
  const load = (name, register, lane, type) => `
    %${name}_index = OpIAdd %u32x1 %first %n${register}
    %${name}_pointer = OpAccessChain %uniform_word %corners %n0 %${name}_index %n${lane}
    %${name}_bits = OpLoad %u32x1 %${name}_pointer
    %${name} = ${type === 'u32' ? 'OpCopyObject' : 'OpBitcast'} ${typeOf(type, 1)} %${name}_bits`;
  const lanesOf = (width) => [...Array(width).keys()];
  const each = (items, line) => items.map(line).join('\n');

  const text = `
    OpCapability Shader
    ${each(distances, ({ builtIn }) => `OpCapability ${builtIn}`)}
    OpMemoryModel Logical GLSL450
    OpEntryPoint Vertex %main "main" %vertex ${each(variables, (_, i) => `%o${i}`)} ${each(distances, ({ kind }) => `%${kind}`)}
    OpDecorate %vertex BuiltIn VertexIndex
    OpDecorate %registers ArrayStride 16
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %corners DescriptorSet ${set}
    OpDecorate %corners Binding 0
    ${each(variables, ({ decorations }, i) => each(decorations, (decoration) => `OpDecorate %o${i} ${decoration}`))}
    ${each(distances, ({ kind, builtIn }) => `OpDecorate %${kind} BuiltIn ${builtIn}`)}
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %u32x1 = OpTypeInt 32 0
    %i32x1 = OpTypeInt 32 1
    %f32x1 = OpTypeFloat 32
    ${each(['u32', 'i32', 'f32'], (type) => each([2, 3, 4], (n) => `${typeOf(type, n)} = OpTypeVector %${type}x1 ${n}`))}
    ${each([...lanesOf(REGISTERS + 1), 3 * REGISTERS], (n) => `%n${n} = OpConstant %u32x1 ${n}`)}
    %registers = OpTypeArray %u32x4 %n${3 * REGISTERS}
    %block = OpTypeStruct %registers
    %uniform_block = OpTypePointer Uniform %block
    %uniform_word = OpTypePointer Uniform %u32x1
    %input_word = OpTypePointer Input %u32x1
    %output_float = OpTypePointer Output %f32x1
    %corners = OpVariable %uniform_block Uniform
    %vertex = OpVariable %input_word Input
    ${each(variables, ({ type, width }, i) => `
      %o${i}_type = OpTypePointer Output ${typeOf(type, width)}
      %o${i} = OpVariable %o${i}_type Output`)}
    ${each(distances, ({ kind, length }) => `
      %${kind}_array = OpTypeArray %f32x1 %n${length}
      %${kind}_type = OpTypePointer Output %${kind}_array
      %${kind} = OpVariable %${kind}_type Output`)}
    %main = OpFunction %void None %function
    %entry = OpLabel
    %corner = OpLoad %u32x1 %vertex
    %first = OpIMul %u32x1 %corner %n${REGISTERS}
    ${each(variables, ({ register, component, type, width }, i) => `
      ${each(lanesOf(width), (lane) => load(`o${i}_${lane}`, register, component + lane, type))}
      %o${i}_value = ${width > 1 ? 'OpCompositeConstruct' : 'OpCopyObject'} ${typeOf(type, width)}
        ${each(lanesOf(width), (lane) => `%o${i}_${lane}`)}
      OpStore %o${i} %o${i}_value`)}
    ${each(distances, ({ kind, parts }) => each(parts, ({ register, component, element, width }) => each(lanesOf(width), (lane) => `
      ${load(`${kind}${element + lane}`, register, component + lane, 'f32')}
      %${kind}${element + lane}_place = OpAccessChain %output_float %${kind} %n${element + lane}
      OpStore %${kind}${element + lane}_place %${kind}${element + lane}`)))}
    OpReturn
    OpFunctionEnd`;
  return { text, features: distances.map(({ builtIn }) => `shader${builtIn}`) };
}

const assembled = new Map();

function spirvFeeder(pixel, set) {
  const { text, features } = spirvText(pixel, set);
  if (!assembled.has(text)) {
    assembled.set(text, wordsOf(execFileSync('spirv-as', ['--target-env', 'vulkan1.1', '-o', '-', '-'], { input: text })));
  }
  return { code: assembled.get(text), features };
}

function wgslFeeder({ locations }, set) {
  const typeOf = ({ type, width }) => (width > 1 ? `vec${width}<${type}>` : type);
  const member = (at) => {
    const sampling = at.interpolation === 'flat' ? '' : `, ${at.sampling}`;
    return `@location(${at.location}) @interpolate(${at.interpolation}${sampling}) o${at.location}: ${typeOf(at)},`;
  };
  const value = (at) => `bitcast<${typeOf(at)}>(corners[corner][${at.register}].${'xyzw'.substr(at.component, at.width)})`;
  const code = `
    @group(${set}) @binding(0) var<uniform> corners: array<array<vec4u, ${REGISTERS}>, 3>;
    struct Output { @builtin(position) position: vec4f, ${locations.map(member).join('\n')} }
    @vertex fn main(@builtin(vertex_index) corner: u32) -> Output {
      return Output(bitcast<vec4f>(corners[corner][${POSITION}]), ${locations.map(value).join(', ')});
    }`;
  const entries = [{ binding: 0, visibility: 1, buffer: { type: 'uniform' } }];
  return { code, bindGroupLayouts: [{ group: set, entries }] };
}

/** A stage whose one binding, in a set that `pixel` leaves free, has the slot "corners". */
export function feeder(pixel, target) {
  const set = [0, 1, 2, 3].find((candidate) => pixel.bindings.every((binding) => binding.set !== candidate));
  const bindings = [{ slot: 'corners', set, binding: 0, descriptor: 'uniform-buffer' }];
  const inputs = { inputs: pixel.inputs, locations: pixel.locations.filter(({ output }) => !output) };
  return { stage: 'vertex', bindings, ...(target === 'wgsl' ? wgslFeeder : spirvFeeder)(inputs, set) };
}
