// vkd3d-shader's translation of a shader, as a stage that the Vulkan runner takes in place of ours.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The tests' modules have no types. @param {string} path @returns {Promise<any>} */
export const fromTests = (path) => import(new URL(`../tests/${path}`, import.meta.url).href);
const { scratch } = await fromTests('support/judges.mjs');
const { wordsOf } = await fromTests('gpu/words.mjs');

/**
 * The peer chooses its own bindings and descriptor types, so they are read from its module. Its debug names, such as
 * cb0_0, t3 and u1_counter, give the slots.
 * @param {string} text @param {any[]} ours
 */
function bindingsOf(text, ours) {
  /** @param {string} pattern */
  const find = (pattern) => new RegExp(pattern, 'm').exec(text)?.[1] ?? '';
  return [...text.matchAll(/OpDecorate (%\d+) Binding (\d+)/g)].map(([, id, binding]) => {
    const pointer = find(`${id} = OpVariable (%\\d+)`);
    const type = find(`${find(`${pointer} = OpTypePointer \\w+ (%\\d+)`)} = (.*)`);
    const [op, , dim, , , , sampled] = type.split(' ');
    const images = dim === 'Buffer' ? ['uniform-texel-buffer', 'storage-texel-buffer'] : ['sampled-image', 'storage-image'];
    const descriptor = { OpTypeSampler: 'sampler', OpTypeImage: images[Number(sampled) - 1] }[op] ?? 'uniform-buffer';
    const name = find(`OpName ${id} "(\\w+)"`);
    const slot = name.replace(/^c(b\d+)_\d+/, '$1').replace('_counter', '');
    const own = ours.find((item) => item.slot === slot && (item.role === 'counter') === name.endsWith('_counter'));
    return { ...own, slot, set: Number(find(`${id} DescriptorSet (\\d+)`)), binding: Number(binding), descriptor };
  });
}

/** The peer's stage, or undefined if it gives no valid one. @param {string} shader @param {any} ours */
export function peerStage(shader, ours) {
  const [named, stripped] = ['named.spv', 'stripped.spv'].map((name) => join(scratch, name));
  const { status, error } = spawnSync('vkd3d-compiler', ['--strip-debug', '-o', stripped, shader]);
  if (error) throw new Error('this benchmark needs vkd3d-compiler');
  if (status !== 0 || spawnSync('spirv-val', ['--target-env', 'vulkan1.1', stripped]).status !== 0) return undefined;
  spawnSync('vkd3d-compiler', ['-o', named, shader]);
  const text = spawnSync('spirv-dis', ['--raw-id', named], { encoding: 'utf8', maxBuffer: 1 << 28 }).stdout;
  return { ...ours, code: wordsOf(readFileSync(stripped)), bindings: bindingsOf(text, ours.bindings) };
}
