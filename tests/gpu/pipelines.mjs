// pipelines.mjs [DRIVER...] [--only PATH]: reflection alone is enough to create a pipeline for each vertex shader of
// the corpus and the fixtures. corpus.mjs does the same for pixel and compute shaders by running them.
import { corpusFiles, fixtureFiles, sample } from '../support/judges.mjs';
import { only, selected, Tally } from './checks.mjs';
import { makeJob, openDriver, reflect } from './driver.mjs';

/** Gives WebGPU the attributes just as reflection lists them. */
function withListedAttributes(job) {
  const [{ vertexAttributes }] = job.pipeline.stages;
  if (!vertexAttributes) return job;
  const attributes = vertexAttributes.map(({ shaderLocation, format }) => ({
    location: shaderLocation,
    format,
    offset: 0,
  }));
  return { ...job, pipeline: { ...job.pipeline, vertexBuffers: [{ stride: 16, attributes }] } };
}

const all = [...corpusFiles(), ...fixtureFiles()];
const shaders = (only(all) ?? sample(all, 10)).filter((shader) => reflect(shader).stage === 'vertex');
for (const name of selected(['lavapipe', 'dawn', 'naga'])) {
  const driver = await openDriver(name);
  const tally = new Tally(name);
  for (const shader of shaders) {
    try {
      await driver.submit(withListedAttributes(makeJob({ shader, runs: 0 }, driver.target)));
      tally.add('created');
    } catch (error) {
      tally.explain(driver, shader, error);
    }
  }
  tally.report();
  await driver.close();
}
