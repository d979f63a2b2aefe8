// Jobs whose pipeline has a plan, which the example's follower runs.
import { PlannedDraw, PlannedPipeline } from '../../../examples/webgpu/plan.mjs';
import { contentsOf } from '../words.mjs';
import { constantsOf, fixedState, prepareTargets } from './pipeline.mjs';

const CAPACITY = 1 << 14;
const CAPTURED_WORDS = 12;

export function createPlanned(device, description) {
  const modules = description.stages.map((stage) => [stage.name, { ...stage, constants: constantsOf(stage, description.samples) }]);
  const state = fixedState({ ...description, topology: undefined });
  return new PlannedPipeline(device, { plan: description.plan, stages: Object.fromEntries(modules) }, state);
}

/** Makes the job's resources, and returns a function that submits all its passes once. */
export function preparePlanned(job, pipeline, resources) {
  const upload = (resource) => resources.buffer(contentsOf(resource)[0], GPUBufferUsage.STORAGE);
  const { count = 3, instances, firstVertex = 0, firstIndex, firstInstance } = job.draw ?? {};
  const strides = job.pipeline.vertexBuffers.map(({ stride }) => stride);
  const parameters = {
    count,
    instances,
    firstInstance,
    ...(job.indexBuffer ? { first: firstIndex, baseVertex: firstVertex } : { first: firstVertex }),
    indices: job.indexBuffer && { buffer: upload(job.indexBuffer), bytes: job.indexBuffer.bytes ?? 4 },
    vertices: job.vertexBuffers.map((item, i) => ({ buffer: upload(item), stride: strides[i], offset: item.offset })),
    capacity: job.capacity ?? CAPACITY,
  };

  const captures = new Map();
  const capture = (name, key, resource) => captures.set(name, resources.readBuffer(key, upload(resource)));
  job.captures?.forEach((resource, i) => capture(`capture${i}`, `so${i}`, resource));
  if (job.captures) capture('captured', 'captured', { data: [job.captured ?? new Uint32Array(CAPTURED_WORDS)] });
  const stageOf = (stage) => ({ ...job.pipeline.stages.find(({ name }) => name === stage), stage });
  const supply = (stage, binding, entry) =>
    binding.role === 'plan' && captures.has(binding.name)
      ? { buffer: captures.get(binding.name) }
      : resources.bindingResource(stageOf(stage), binding, entry);

  const draw = resources.own(new PlannedDraw(pipeline, parameters, supply));
  for (const name of job.read ?? []) resources.readBuffer(name, draw.buffers.get(name));
  const [, , layers = 1] = job.size ?? [];
  const begin = prepareTargets(job, resources);
  return () =>
    resources.submit((encoder) => {
      draw.compute(encoder);
      for (let layer = 0; layer < layers; layer++) {
        const pass = begin(encoder, layer);
        draw.render(pass, { layer, layers, ...job.slice });
        pass.end();
      }
    });
}
