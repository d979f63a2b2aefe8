// Pipelines from the stages' code and reflection alone, and the draws that use them.
import { arrayOf, parseFormat, toWords } from '../words.mjs';
import { textureFormat } from './resources.mjs';

/** Takes DXGI's name, or WebGPU's own. */
function vertexFormat(name) {
  if (!name.includes('_')) return name;
  const { channels, bits, kind } = parseFormat(name);
  return `${kind.toLowerCase()}${bits}${channels.length > 1 ? `x${channels.length}` : ''}`;
}

/** WebGPU demands at least one attachment. */
const hasDepth = ({ depth, targets = [] }) => depth || !targets.some(Boolean);

function groupLayouts(device, stages) {
  const layouts = stages.flatMap((stage) => stage.bindGroupLayouts);
  const count = Math.max(-1, ...layouts.map(({ group }) => group)) + 1;
  return Array.from({ length: count }, (_, index) => {
    const entries = layouts.filter(({ group }) => group === index).flatMap((layout) => layout.entries);
    return { entries, handle: device.createBindGroupLayout({ entries }) };
  });
}

const product = { color: { srcFactor: 'src1' }, alpha: { srcFactor: 'src1-alpha' } };

/** The state that no shader holds, with the fragment stage's `targets`. */
export function fixedState(description) {
  const { targets = [], topology, cull, samples, dualSource, unclippedDepth } = description;
  const stripIndexFormat = topology?.endsWith('strip') ? 'uint32' : undefined;
  return {
    targets: targets.map((name) => name && { format: textureFormat(name), blend: dualSource ? product : undefined }),
    primitive: { topology, stripIndexFormat, cullMode: cull, frontFace: 'cw', unclippedDepth },
    multisample: { count: samples },
    depthStencil: hasDepth(description)
      ? { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'less-equal' }
      : undefined,
  };
}

function renderState(description, modules) {
  const { targets, ...state } = fixedState(description);
  const buffers = (description.vertexBuffers ?? []).map(({ stride, perInstance, attributes }) => ({
    arrayStride: stride,
    stepMode: perInstance ? 'instance' : 'vertex',
    attributes: attributes.map(({ location, format, offset }) => ({
      shaderLocation: location,
      format: vertexFormat(format),
      offset,
    })),
  }));
  return { ...state, vertex: { ...modules.vertex, buffers }, fragment: modules.pixel && { ...modules.pixel, targets } };
}

/** `samples` are the targets', for a module that leaves their count to the host. */
export function constantsOf({ overrides = [], code }, samples = 1) {
  const valueOf = ({ type, word = 0 }) => new arrayOf[type](Uint32Array.of(word).buffer)[0];
  const stated = Object.fromEntries(overrides.map((override) => [override.id, valueOf(override)]));
  return code.includes('override sample_count: u32;') ? { 0: samples, ...stated } : stated;
}

function programmableStage(device, stage, samples) {
  const module = device.createShaderModule({ code: stage.code });
  return [stage.groupThreads ? 'compute' : stage.stage, { module, entryPoint: 'main', constants: constantsOf(stage, samples) }];
}

export function createPipeline(device, description) {
  const { stages } = description;
  const modules = Object.fromEntries(stages.map((stage) => programmableStage(device, stage, description.samples)));
  const groups = groupLayouts(device, stages);
  const layout = device.createPipelineLayout({ bindGroupLayouts: groups.map(({ handle }) => handle) });
  const handle = modules.compute
    ? device.createComputePipeline({ layout, compute: modules.compute })
    : device.createRenderPipeline({ layout, ...renderState(description, modules) });
  return { handle, stages, groups, compute: 'compute' in modules };
}

/** Makes the job's targets. Returns how to begin the pass of a layer. */
export function prepareTargets(job, resources) {
  const { targets = [], samples = 1 } = job.pipeline;
  const [width, height, layers = 1] = job.size ?? [1, 1];
  const attachment = (format, key, count) => {
    const shape = { format, width, height, layers };
    const texture = resources.texture({ ...shape, samples: count }, GPUTextureUsage.RENDER_ATTACHMENT);
    if (count === 1) resources.readTexture(key, texture, shape, format);
    return texture;
  };
  const colors = targets.map(
    (format, slot) =>
      format && [attachment(format, `o${slot}`, samples), samples > 1 ? attachment(format, `o${slot}`, 1) : undefined],
  );
  const depth = hasDepth(job.pipeline) ? attachment('D32_FLOAT', 'oDepth', samples) : undefined;
  if (!job.pipeline.depth) resources.reads.delete('oDepth data');

  return (encoder, layer = 0) => {
    const view = (texture) => texture?.createView({ dimension: '2d', baseArrayLayer: layer, arrayLayerCount: 1 });
    const clearing = { clearValue: job.clear ?? [0, 0, 0, 0], loadOp: 'clear', storeOp: 'store' };
    const depthClearing = { depthClearValue: 1, depthLoadOp: 'clear', depthStoreOp: 'store' };
    const pass = encoder.beginRenderPass({
      colorAttachments: colors.map(
        (pair) => pair && { view: view(pair[0]), resolveTarget: view(pair[1]), ...clearing },
      ),
      depthStencilAttachment: depth && { view: view(depth), ...depthClearing },
    });
    if (job.depthRange) pass.setViewport(0, 0, width, height, ...job.depthRange);
    return pass;
  };
}

/** Makes the job's targets and vertex buffers. Returns how to begin its pass, and how to record its draw. */
export function prepareDraw(job, resources) {
  const upload = ({ data }, usage) => resources.buffer(toWords(data[0]), usage);
  const vertexBuffers = (job.vertexBuffers ?? []).map((buffer) => upload(buffer, GPUBufferUsage.VERTEX));
  const indexBuffer = job.indexBuffer && upload(job.indexBuffer, GPUBufferUsage.INDEX);
  const { count = 3, instances = 1, firstVertex = 0, firstInstance = 0 } = job.draw ?? {};
  return {
    begin: prepareTargets(job, resources),
    record(pass) {
      vertexBuffers.forEach((buffer, slot) => pass.setVertexBuffer(slot, buffer));
      if (indexBuffer) {
        pass.setIndexBuffer(indexBuffer, 'uint32');
        pass.drawIndexed(count, instances, 0, firstVertex, firstInstance);
      } else {
        pass.draw(count, instances, firstVertex, firstInstance);
      }
    },
  };
}
