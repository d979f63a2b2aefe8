/** Translates compiled Direct3D shaders (Shader Model 1.1 to 6.8) to WGSL and SPIR-V. */

/** The `.wasm` file: its address, a response, its bytes, or a module that is already compiled. */
export type Source = URL | string | Response | Bytes | WebAssembly.Module;

/** Loads the library, by default from the `.wasm` beside this module. Lifters share nothing, and need no freeing. */
export function load(source?: Source | PromiseLike<Source>): Promise<Lifter>;

/**
 * Each method takes whole containers, keeps nothing that it is given, and returns data that is the caller's.
 * It throws a LiftError if it fails, and the lifter stays usable.
 */
export interface Lifter {
  /** The library's version, such as "1.2.3". */
  readonly version: string;

  /** The entry point of the code is `main`. */
  translate<T extends Target>(dxbc: Bytes, target: T, options?: Options): Translation<T>;

  /** Describes what translate() gives under the same options. With `both` it throws only if both targets refuse. */
  reflect<T extends CodeTarget | 'both'>(dxbc: Bytes, target: T, options?: Options): Reflection<T>;

  /** The same as text, with the bytes that the command writes. */
  reflectJson(dxbc: Bytes, target: CodeTarget | 'both', options?: Options): string;

  /** Matches the stages of one graphics pipeline, given in any order, and translates them. */
  link<T extends CodeTarget>(shaders: readonly Bytes[], target: T, options?: Options): Pipeline<T>;

  /**
   * 32 hex digits under which to cache what translate() gives, or for an array what link() gives.
   * It does not translate, and cannot see what `slots` answers.
   */
  cacheKey(dxbc: Bytes | readonly Bytes[], target: Target, options?: Options): string;
}

export type Bytes = ArrayBufferLike | ArrayBufferView;
export type CodeTarget = 'wgsl' | 'spirv';
/** `asm` is the listing of the bytecode. `ir` is the lifted program, for debugging. */
export type Target = CodeTarget | 'asm' | 'ir';
export type Code<T extends Target> = T extends 'spirv' ? Uint32Array : string;
export type Stage = 'vertex' | 'hull' | 'domain' | 'geometry' | 'pixel' | 'compute';

export interface Note {
  kind: 'repair' | 'assumption' | 'approximation';
  message: string;
}

export interface Translation<T extends Target> {
  code: Code<T>;
  notes: Note[];
}

export interface Pipeline<T extends CodeTarget> {
  /** In the order in which they run. A plan adds its own, such as `assemble` and `pass-through`. */
  stages: { [stage in Stage]?: Module<T> } & { [name: string]: Module<T> };
  /** Only in WGSL, for a pipeline with a geometry shader, tessellation or stream output. */
  plan: Plan | null;
  /** The text of the command's `pipeline.json`. */
  json: string;
  /** One that is about a single module starts with its name and a colon. */
  notes: Note[];
}

export interface Module<T extends CodeTarget> {
  code: Code<T>;
  reflection: Reflection<T>;
}

/** How to run the stages before the rasterizer as compute, and draw the result. docs/stages.md describes it. */
export interface Plan {
  step: number;
  overlap: number;
  buffers: { name: string; size: Amount }[];
  dispatches: (
    | { stage: string; groupThreads: number; threads: Amount }
    | { stage: string; indirect: { buffer: string; offset: number } }
  )[];
  result: string;
  draw: { topology: 'point-list' | 'line-list' | 'triangle-list'; layers: boolean; viewports: boolean } | null;
}

/** `constant`, plus each other member times that number of the draw. */
export interface Amount {
  constant: number;
  vertices: number;
  primitives: number;
  capacity: number;
}

/** Later releases may add values, as to every list of names here. */
export type Status =
  | 'argument' // an option or a parameter that the call does not take
  | 'out-of-memory'
  | 'not-dxbc' // a mesh shader, an effect, a library, text
  | 'malformed'
  | 'checksum'
  | 'unsupported' // a valid shader that the target cannot express
  | 'limit'
  | 'internal';

export class LiftError extends Error {
  constructor(status: Status, message: string, notes?: Note[]);
  status: Status;
  /** Those that were left before the failure. */
  notes: Note[];
}

// ---- Options ----

/** Such as `b0` or `t3`, and in full `ps:t3:space1`. A buffer that we add goes by its role, as `draw-bases`. */
export type Register = string;
export type OneOrMore<T> = T | readonly T[];
export type By<Key extends string | number, Value> = { readonly [key in Key]?: Value } | ReadonlyMap<Key, Value>;

/**
 * The flags of the command in camel case, with the values of its options file. An option for a stage, register or name
 * that a shader lacks has no effect on that shader.
 */
export interface Options {
  /** Keep Direct3D's results for zero, infinity and NaN. On by default. */
  exact?: boolean;
  /** Refuse bytecode that needs a repair, stages that do not match, and what WGSL has no stand-in for. */
  strict?: boolean;
  /** Refuse a container whose checksum is wrong. */
  checkChecksum?: boolean;
  /** Name resources and varyings in SPIR-V. */
  debugNames?: boolean;
  /** Names and layouts to supply or correct: a reflection, any part of one or a list of them, also as JSON text. */
  names?: object | string;
  /** Declare buffers with their members. By default WGSL does so where the layout is known, and SPIR-V does not. */
  typedBuffers?: boolean;
  /**
   * State constants, as in `{ 'cb0[3].x': 1, tint: [1, 0.5, 0] }`. A typed array gives its exact bits. Either way a
   * variable's values come as in an HLSL initializer, with a matrix row by row. To pass a buffer's own words, name the
   * register at which they start.
   */
  specialize?: By<
    string,
    OneOrMore<number | boolean | string> | Float32Array | Float64Array | Int32Array | Uint32Array
  >;
  /** Leave constants to pipeline creation. */
  override?: OneOrMore<string>;
  /** State the class or instance of interfaces, as in `{ 'lights[0]': 'sun' }`. */
  class?: By<string, string>;
  /** Keep the bindings and inputs that become unused. */
  keepLayout?: boolean;
  /** Add the barriers around shared memory that a compute shader leaves out if it counts on running in lockstep. */
  lockstep?: boolean;
  /** On by default: leave a note for an unknown feature, and for a register that no shader of the call has. */
  reportUnused?: boolean;

  spirvVersion?: '1.3' | '1.4' | '1.5' | '1.6';
  /** What will read the SPIR-V: a Vulkan driver, or SPIRV-Cross on the way to another language. */
  for?: 'vulkan' | 'msl' | 'glsl' | 'glsl-es' | 'hlsl';
  /** Guard resource access in SPIR-V, in place of robustness2. */
  boundsChecks?: boolean;
  /** Optional features that the device has, such as Vulkan's float controls. */
  has?: OneOrMore<string>;
  /** Features that the device lacks: the translation falls back, or is refused. */
  lacks?: OneOrMore<string>;

  /** The DXGI format of typed UAVs, typed buffers and depth textures, as in `{ u0: 'R8G8B8A8_UNORM' }`. */
  format?: By<Register, string>;
  /** In WGSL, depth textures. */
  depth?: OneOrMore<Register>;
  /** In WGSL, float textures that cannot be filtered. */
  unfilterable?: OneOrMore<Register>;
  /** Declare these UAVs for both reading and writing. */
  readWrite?: OneOrMore<Register>;
  /** The bytes that are bound to constant buffers. */
  boundSize?: By<Register, number>;
  /** Every indexed constant buffer has 64 KiB bound. */
  longConstants?: boolean;
  /** How many descriptors unbounded ranges have. */
  descriptors?: By<Register, number>;
  /** Number each stage's bindings from 0. */
  compact?: boolean;
  bind?: By<Register, readonly [set: number, binding: number]>;
  /** Where the counters of UAVs go. */
  counter?: By<Register, readonly [set: number, binding: number, offset?: number]>;
  /** In SPIR-V, constant buffers that are push constants, from byte 0 or from an offset. */
  push?: OneOrMore<Register> | By<Register, number>;
  /** In SPIR-V, raw or structured buffers as R32_UINT texels. */
  texelBuffer?: OneOrMore<Register>;
  /** In SPIR-V, typed buffers as storage buffers. */
  storageBuffer?: OneOrMore<Register>;
  /**
   * Answers what the options above leave open about a register. It is asked at most once for each in a call, and must
   * not call the lifter. What it throws comes out of the call.
   */
  slots?: (slot: Slot) => SlotOptions | undefined;

  /** In WGSL, the descriptors of every unbounded range. Without a count, one whose index may be anything is refused. */
  unbounded?: number;
  /** In WGSL, the layers of multisampled arrays. */
  layers?: By<Register, number>;
  /** In WGSL, textures that are never sampled as storage buffers. */
  asBuffer?: OneOrMore<Register>;
  /** In WGSL, textures that are compared and have a colour format. */
  notDepth?: OneOrMore<Register>;
  /** In WGSL, samplers whose bias the shader applies, from the host's description. */
  lodBias?: OneOrMore<Register>;
  /** Likewise their border colour, and mirroring once. */
  border?: OneOrMore<Register>;

  /** Where the draw's base vertex and first instance come from. In WGSL the default is `buffer`. */
  drawBases?: 'default' | 'zero' | 'buffer';
  /** The render target's samples. Without this, WGSL's pipeline constant `sample_count` has no default. */
  sampleCount?: number;
  /** Negate the position's y. */
  flipY?: boolean;
  /** Write a point size of 1. */
  pointSize?: boolean;
  /** A mask of those that may clip. */
  clipDistances?: number;
  /** Targets 0 and 1 are the two sources of a blend. */
  dualSource?: boolean;
  /** What goes to the channels of render targets, as in `{ 0: 'bgra', 1: 'a001' }`. */
  swizzle?: By<number, string>;
  /** A mask of the render targets to leave out. */
  unboundTargets?: number;
  /** Each is `[STREAM:]SEMANTIC[.MASK][@BUFFER]` or `[STREAM:]gap:WORDS[@BUFFER]`. */
  streamOutput?: OneOrMore<string>;
  /** For each buffer, the bytes from one captured vertex to the next. */
  streamStride?: By<number, number>;
  /** The geometry shader's stream that is drawn. */
  rasterizedStream?: number;
  /** For stages that run as compute: the draw's topology. By default a list of what the next stage takes. */
  topology?: 'default' | 'point-list' | `${'line' | 'triangle'}-${'list' | 'strip'}${'' | '-adjacency'}`;
  /**
   * And their input layout, by semantic, as in `{ TEXCOORD1: ['R16G16_FLOAT', 0, 12] }`. With a `step`, that many
   * instances share an element.
   */
  attribute?: By<string, readonly [format: string, buffer: number, offset: number, step?: number]>;
  /** Link by semantic, and not by register. */
  bySemantic?: boolean;

  // Direct3D 9. Values, and a mode that is `dynamic`, come from the render state in `b3`: see docs/d3d9.md.
  /** How the alpha of the first target must compare with the reference. */
  alphaTest?: 'off' | 'never' | `${'less' | 'greater'}${'' | '-equal'}` | 'equal' | 'not-equal' | 'always' | 'dynamic';
  /** Give both stages the same. */
  fog?: 'off' | 'exp' | 'exp2' | 'linear' | 'vertex' | 'dynamic';
  /** A mask of the six planes: those that clip. */
  clipPlanes?: number;
  /** Write `oPts`, or else the state's point size, within its limits. */
  sizedPoints?: boolean;
  /** Texture coordinates are those within the point. */
  pointSprites?: 'off' | 'on' | 'dynamic';
  /** The two colours are not interpolated. Give both stages the same. */
  flatShading?: 'off' | 'on' | 'dynamic';
  /** Move the position by half a pixel. */
  halfPixel?: boolean;
  /** The kind of texture that samplers take, as in `{ s0: 'cube' }`. */
  samplerKind?: By<Register, 'declared' | '2d' | 'cube' | 'volume' | 'dynamic'>;
  /** Up to `ps_1_3`, the coordinate that divides the others. */
  projection?: By<Register, 'off' | 'x' | 'y' | 'z' | 'w' | 'dynamic'>;
  /** Samplers that compare with a depth texture. */
  shadow?: OneOrMore<Register> | By<Register, 'off' | 'on' | 'dynamic'>;
  /** Where semantics pass between stages that are not linked, as in `{ NORMAL0: 11 }`. */
  location?: By<string, number>;

  /** The most bytes of a container. */
  maxSize?: number;
  /** The most instructions, also after calls are inlined. */
  maxInstructions?: number;
  /** The deepest nesting of control flow. */
  maxNesting?: number;
  /** The deepest nesting of calls. */
  maxCallDepth?: number;
}

export interface Slot {
  stage: Stage;
  class: 'cbv' | 'sampler' | 'srv' | 'uav';
  /** What we add is in the space 0xfffffff0. */
  space: number;
  register: number;
}

/** dxl_slot_option of dxbclift.h, in camel case. */
export interface SlotOptions {
  /** A DXGI format's name or number. */
  format?: string | number;
  depth?: boolean;
  unfilterable?: boolean;
  readWrite?: boolean;
  size?: number;
  count?: number;
  set?: number;
  binding?: number;
  counterSet?: number;
  counterBinding?: number;
  counterOffset?: number;
  pushOffset?: number;
  texelBuffer?: boolean;
  layers?: number;
  asBuffer?: boolean;
  lodBias?: boolean;
  border?: boolean;
  samplerKind?: number;
  projection?: number;
  shadow?: boolean | number;
}

// ---- Reflection: the document of `dxbc-lift --reflect`, which docs/reflection.md describes ----

export type Reflection<T extends CodeTarget | 'both'> = ShaderReflection &
  (T extends 'wgsl'
    ? { wgsl: WgslSection }
    : T extends 'spirv'
      ? { spirv: SpirvSection }
      : { wgsl: WgslSection | Refusal; spirv: SpirvSection | Refusal });

export interface Refusal {
  error: string;
}

export interface ShaderReflection {
  version: 1;
  stage: Stage;
  profile: string;
  /** The container's checksum, as its 16 bytes are stored. */
  hash: string;
  properties: Properties;
  /** As the container has them. Here and below, a value of the file that has no name is null. */
  signatures: { inputs: SignatureElement[]; outputs: SignatureElement[]; patchConstants: SignatureElement[] };
  /** Each belongs to the binding of the same name. There are none if no names are known. */
  layouts: Layout[];
  /** Only if the shader has interfaces. */
  classLinkage?: ClassLinkage;
}

/** A stage has only its own. */
export interface Properties {
  earlyDepth?: boolean;
  perSample?: boolean;
  discards?: boolean;
  depthPromise?: 'any' | 'greater-equal' | 'less-equal';
  groupSize?: [number, number, number];
  /** Of a patch, or of a primitive with its adjacency. */
  inputVertices?: number;
  /** The most that a geometry shader emits, or a hull shader's control points. */
  outputVertices?: number;
  outputTopology?: string | null;
  instances?: number;
  streamMask?: number;
  domain?: string | null;
  partitioning?: string | null;
  tessellatorOutput?: string | null;
}

export type Scalar = 'f32' | 'u32' | 'i32' | 'bool';

export interface SignatureElement {
  semantic: string;
  semanticIndex: number;
  register: number | null;
  mask: number;
  /** The components that an input reads, or that an output never writes. */
  usageMask: number;
  type: string | null;
  /** A D3D_NAME. */
  systemValue: number;
  /** A D3D_MIN_PRECISION. */
  minPrecision: number;
  stream: number;
}

export interface Layout {
  name: string;
  kind: 'cbuffer' | 'tbuffer' | 'structured' | 'interfaces' | null;
  size: number;
  members: Member[];
}

export interface Member {
  /** As in the HLSL. In any name, a byte that is no part of well-formed UTF-8 becomes U+FFFD. */
  name: string;
  /** Shader Model 4 has none. */
  typeName?: string | null;
  /** In bytes from the start of its parent. For an interface, its first slot. */
  offset: number;
  class: 'scalar' | 'vector' | 'row-major' | 'column-major' | 'struct' | 'class' | 'interface' | 'object' | null;
  /** Such as `float`, `int`, `uint`, `bool`, `double` or `min16float`. */
  scalar: string | null;
  rows: number;
  columns: number;
  /** 0 unless it is an array. */
  elements: number;
  members?: Member[];
  /** Only a layout's own members have this and the next two. */
  size?: number;
  used?: boolean;
  /** The initial value's bytes in hex, if there is one. */
  default?: string;
}

export interface ClassLinkage {
  slots: number;
  /** The size of a slot's record and the offset of each field, in bytes. */
  record: Record<
    'size' | 'constantBuffer' | 'constantOffset' | 'firstTexture' | 'firstSampler' | 'functionTable',
    number
  >;
  types: { name: string; constantSize: number; textures: number; samplers: number }[];
  /** Those that the shader declares. Here and in `choices`, `type` is an index of `types`. */
  instances: {
    name: string;
    type: number;
    elements: number;
    constantBuffer: number;
    constantOffset: number;
    firstTexture: number | null;
    firstSampler: number | null;
  }[];
  choices: { firstSlot: number; slots: number; type: number; functionTable: number }[];
}

export interface Section {
  /** Every varying, used or not. */
  inputs: Varying[];
  outputs: Varying[];
  /** The variables that the code declares. In WGSL the varyings of one register share a variable. */
  locations: (Placement & { output: boolean; location: number })[];
  /** Only what the code uses. */
  bindings: Binding[];
  /** SPIR-V: the constant buffers that the option `push` names. They are not in `bindings`. */
  pushConstants: (BindingSource & { offset: number; size: number })[];
  /** The textures and samplers that are used together, as indices of `bindings`. */
  samplerPairs: { texture: number; sampler: number }[];
  /** The words that the option `override` has left to the pipeline, if the code uses them. */
  overrides: (Constant & { id: number; type: Scalar })[];
  /** The words that can decide a branch or bound a loop. The option `specialize` takes each name. */
  steeringWords: Constant[];
  /** The geometry shader's stream that is drawn. */
  rasterizedStream?: number;
  /** With stream output, the bytes for each vertex in each buffer. */
  captureStrides?: number[];
  /** The shared memory of a compute shader's group. */
  sharedBytes?: number;
  /** Only if a compute shader demands a size of its waves. */
  waveSize?: { least: number; most: number; preferred: number | null };
  /** Members of Vulkan's feature and property structs, or WebGPU's features. */
  features: string[];
  /** Those above Vulkan 1.1's or WebGPU's default, for this stage alone. An unbounded range counts as one. */
  limits: { name: string; needed: number; guaranteed: number }[];
  notes: Note[];
}

export interface SpirvSection extends Section {
  extensions: string[];
  /** The members of the pipeline's state that the host sets to true, such as `depthClampEnable`. */
  pipelineState: string[];
}

export interface WgslSection extends Section {
  languageFeatures: string[];
  /** Only if the module is a compute shader that stands in for its stage: the threads of a group, all along x. */
  groupThreads?: number;
  /** Each is what createBindGroupLayout() takes. */
  bindGroupLayouts: { group: number; entries: LayoutEntry[] }[];
  /** Only if a binding has a `formatOverride`: the DXGI_FORMAT of each format that it takes, by name. */
  bufferFormats?: Record<string, number>;
  /** Of a vertex shader. Any format of the same base type may replace `format`. */
  vertexAttributes?: { semantic: string; semanticIndex: number; shaderLocation: number; format: VertexFormat }[];
}

export interface Placement {
  location: number | null;
  /** Direct3D's. */
  register: number | null;
  /** Where it starts, in both the register and the location. */
  component: number;
  width: number;
  type: Scalar;
  /** Of a pixel shader's input. */
  interpolation: 'perspective' | 'linear' | 'flat';
  sampling: 'center' | 'centroid' | 'sample';
  /** Whether it is a patch constant. */
  patch: boolean;
  /** The length of its array of vertices, or 0. */
  vertices: number;
  stream: number;
  /** 0 or 1, in a blend of two sources. */
  blendSource?: number;
  /** With `captureOffset`, where stream output puts it. */
  captureBuffer?: number;
  captureOffset?: number;
}

export interface Varying extends Placement {
  semantic: string;
  semanticIndex: number;
  /** What the pipeline does with it, such as `position`, `depth` or `clip-distance`. */
  system: string | null;
  /** Its place in the array of distances or tessellation levels. */
  element: number;
  /** A mask of its components, with the first in bit 0. */
  used: number;
}

export interface BindingSource {
  /** Such as `t3` or `draw-bases`, or the name of a plan's buffer. */
  slot: string;
  name: string | null;
  /** `declared`, or a kind of binding that we add. */
  role: string;
  class: Slot['class'];
  space: number;
  register: number;
}

export interface Binding extends BindingSource {
  set: number;
  binding: number;
  /** Its Vulkan descriptor type, such as `sampled-image`. */
  descriptor: string;
  /** The length of a range, where 0 is unbounded. In WGSL it is 1, and each element has a binding. */
  count: number;
  /** In bytes: of a constant buffer, or of the buffer that holds a counter. */
  size?: number;
  /** Of a counter in its buffer. */
  offset?: number;
  /** An earlier binding has the same descriptor, so leave this one out of a layout. */
  repeated?: boolean;
  /** Such as `typed`, `raw`, `structured`, `texture2d` or `texturecubearray`. */
  shape?: string | null;
  /** WGSL: the buffer holds the texels of a texture of this shape. */
  textureShape?: string;
  /** WGSL: it is this layer of a multisampled array, which has `layers` of them. */
  layer?: number;
  layers?: number;
  /** WGSL: where the host describes it, in the buffer with the role `descriptions`. */
  descriptionOffset?: number;
  /** Of a structured buffer. */
  stride?: number;
  /** Of a texel. */
  type?: Scalar;
  /** The DXGI format that the code demands, or null if any will do. */
  format?: string | null;
  /** WGSL: the ID of the pipeline constant that must be set to the buffer's format, by its number in `bufferFormats`. */
  formatOverride?: number;
  /** WGSL: the ID of the pipeline constant for how many elements only fill the buffer's last word. It is 0 unless set. */
  paddingOverride?: number;
  /** Whether `format` is a guess. The option `format` states the true one. */
  formatGuessed?: boolean;
  /** Of a Direct3D 9 sampler: nothing tells its kind, and `samplerKind` states the true one. */
  shapeGuessed?: boolean;
  /** Of a typed buffer's or typed UAV's texel, as the source declared it. */
  channels?: number;
  /** What a device needs to sample this storage texture later through a sampler that filters. */
  filterFeature?: string;
  /** With `written` and `atomic`, what the code does to a UAV. */
  read?: boolean;
  written?: boolean;
  atomic?: boolean;
  /** The UAV has 64-bit atomics. */
  atomic64?: boolean;
  /** The descriptor heap of which it is a view. */
  heap?: 'resource' | 'sampler';
  /** The texture or sampler is used to compare, so the texture needs a depth format. */
  comparison?: boolean;
}

export interface Constant {
  name: string;
  space: number;
  register: number;
  /** In bytes. */
  offset: number;
}

export type VertexFormat = `${'float32' | 'uint32' | 'sint32'}${'' | 'x2' | 'x3' | 'x4'}`;
export type ViewDimension = '2d' | '2d-array' | '3d' | 'cube' | 'cube-array';

/** A GPUBindGroupLayoutEntry, declared here so that the package needs no other. */
export interface LayoutEntry {
  binding: number;
  visibility: number;
  buffer?: { type: 'uniform' | 'storage' | 'read-only-storage'; minBindingSize: number };
  sampler?: { type: 'filtering' | 'non-filtering' | 'comparison' };
  texture?: {
    sampleType: 'float' | 'unfilterable-float' | 'depth' | 'sint' | 'uint';
    viewDimension: ViewDimension;
    multisampled: boolean;
  };
  /** `format` is a GPUTextureFormat. */
  storageTexture?: { access: 'write-only' | 'read-only' | 'read-write'; format: any; viewDimension: ViewDimension };
}
