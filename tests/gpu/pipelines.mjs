// pipelines.mjs [DRIVER...] [--only PATH] [--group NAME]: reflection alone is enough to create a pipeline, for each
// shader of the corpus and the fixtures that can stand `alone`, for each `linked` pair of one folder whose signatures
// match, and on WebGPU for the whole plan around each `geometry` shader.
import { dirname } from 'node:path';
import { corpusFiles, fixtureFiles, sample } from '../support/judges.mjs';
import { argument, fixture, nameOf, only, selected, Tally } from './checks.mjs';
import { makeJob, openDriver, reflect, translate } from './driver.mjs';

/** Gives WebGPU the attributes just as reflection lists them. */
function withListedAttributes(job) {
  const listed = job.pipeline.stages.flatMap(({ vertexAttributes = [] }) => vertexAttributes);
  if (!listed.length) return job;
  const attributes = listed.map(({ shaderLocation, format }) => ({ location: shaderLocation, format, offset: 0 }));
  return { ...job, pipeline: { ...job.pipeline, vertexBuffers: [{ stride: 16, attributes }] } };
}

// D3D_NAME's numbers for the primitive ID, the facing and the sample index, which no vertex shader writes.
const generated = [7, 9, 10];
const POSITION = 1;

/** Direct3D's rule: each input is written under its own semantic, in its own place and type. */
function signaturesMatch(vertex, pixel, drawn = true) {
  const { outputs } = reflect(vertex).signatures;
  const feeds = (input) => (output) =>
    output.semantic.toUpperCase() === input.semantic.toUpperCase() &&
    ['semanticIndex', 'register', 'type'].every((field) => output[field] === input[field]) &&
    (input.mask & ~output.mask) === 0;
  const isFed = (input) =>
    input.register === null || generated.includes(input.systemValue) || outputs.some(feeds(input));
  const placed = !drawn || outputs.some(({ systemValue }) => systemValue === POSITION);
  return placed && reflect(pixel).signatures.inputs.every(isFed);
}

function pairsOf(paths) {
  const ofStage = (stage) => paths.filter((path) => reflect(path).stage === stage);
  const pixels = ofStage('pixel');
  return ofStage('vertex').flatMap((vertex) =>
    pixels
      .filter((pixel) => dirname(pixel) === dirname(vertex) && signaturesMatch(vertex, pixel))
      .map((pixel) => [vertex, pixel]),
  );
}

/** Its neighbours are the first of its folder that fit it; or else fixtures, which linking makes fit. */
function around(geometry, paths) {
  const find = (stage, fits) =>
    paths.find((path) => dirname(path) === dirname(geometry) && reflect(path).stage === stage && fits(path));
  const vertex = find('vertex', (path) => signaturesMatch(path, geometry, false)) ?? fixture('sparks.vs_4_0');
  return [vertex, geometry, find('pixel', (path) => signaturesMatch(geometry, path)) ?? fixture('sparks.ps_4_0')];
}

const all = [...corpusFiles(), ...fixtureFiles()];
const paths = only(all) ?? sample(all, 16);

/** In WGSL the other stages are compute shaders. */
const standsAlone = (target) => (path) => target === 'wgsl' || /vertex|pixel|compute/.test(reflect(path).stage);

for (const name of selected(['lavapipe', 'dawn', 'naga'])) {
  const driver = await openDriver(name);
  const planned = (path) => driver.target === 'wgsl' && reflect(path).stage === 'geometry';
  const groups = {
    alone: () => paths.filter(standsAlone(driver.target)).map((path) => [path]),
    linked: () => pairsOf(paths),
    geometry: () => paths.filter(planned).map((path) => around(path, paths)),
  };
  for (const title of argument('--group')?.split(',') ?? Object.keys(groups)) {
    const tally = new Tally(`${name}, ${title}`);
    for (const shader of groups[title]()) {
      try {
        for (const path of shader) translate(path, driver.target); // throws if the target refuses it
        await driver.submit(withListedAttributes(makeJob({ shader, link: shader.length > 1, runs: 0 }, driver.target)));
        tally.add('created');
      } catch (error) {
        tally.explain(shader.map(nameOf).join(' + '), error);
      }
    }
    tally.report();
  }
  await driver.close();
}
