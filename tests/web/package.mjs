// Packs the module, installs it in an empty folder, and there runs the example of its README under Node and Deno, and
// has TypeScript check that example and real reflection against the declarations.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import process from 'node:process';
import { dxbcLift, fixtureFiles, nodeModules, sample, scratch, skip } from '../support/judges.mjs';
import { fixture, fixturePath, load, packageFolder } from './site.mjs';

if (!existsSync(join(nodeModules, '@deno'))) skip('Deno is missing; scripts/install-judges installs it');
const deno = join(nodeModules, '@deno', readdirSync(join(nodeModules, '@deno'))[0], 'deno');
const project = join(scratch, 'project');
mkdirSync(project);
const env = {
  ...process.env,
  npm_config_cache: join(scratch, 'npm'),
  DENO_DIR: join(scratch, 'deno'),
  DENO_NO_UPDATE_CHECK: '1',
};
const run = (program, ...args) => execFileSync(program, args, { cwd: project, env, encoding: 'utf8', stdio: 'pipe' });
const npm = (...args) => run('npm', ...args, '--offline', '--silent', '--no-audit', '--no-update-notifier');
const write = (name, text) => writeFileSync(join(project, name), text);

write('package.json', '{"type": "module"}');
npm('install', `./${npm('pack', packageFolder).trim()}`);
const installed = join(project, 'node_modules', 'dxbc-lift');
assert.deepEqual(readdirSync(installed).sort(), readdirSync(packageFolder).sort());

const [, example] = readFileSync(join(installed, 'README.md'), 'utf8').match(/```js\n([^]*?)```/);
write('example.js', example);
copyFileSync(fixturePath('material.ps_5_0'), join(project, 'shader.dxbc'));
const expected = execFileSync(dxbcLift, [fixturePath('material.ps_5_0'), '--wgsl'], {
  encoding: 'utf8',
  stdio: 'pipe',
});
assert.equal(run(process.execPath, 'example.js').trimEnd(), expected.trimEnd());
assert.equal(run(deno, 'run', '--quiet', '--no-lock', '--allow-read=.', 'example.js').trimEnd(), expected.trimEnd());

// In an object literal, tsc also refuses a member that is not declared.
const lifter = await load();
const stages = ['diagram-forward.vs_5_0', 'diagram-quad-cw.hs_5_0', 'diagram-quad.ds_5_0', 'diagram.ps_5_0'];
const documents = sample(fixtureFiles(), 3).map((path) => JSON.stringify(lifter.reflect(readFileSync(path), 'both')));
write(
  'typed.ts',
  `import { load, type Plan, type Reflection } from 'dxbc-lift';
  declare const device: GPUDevice, dxbc: Uint8Array;
  const lifter = await load();
  device.createShaderModule(lifter.translate(dxbc, 'wgsl', { bind: { t0: [0, 1] } }));
  lifter.reflect(dxbc, 'wgsl').wgsl.bindGroupLayouts.map((layout) => device.createBindGroupLayout(layout));
  export const words: Uint32Array = lifter.translate(dxbc, 'spirv').code;
  export const plan: Plan = ${JSON.stringify(lifter.link(stages.map(fixture), 'wgsl').plan)};
  export const code: string | undefined = lifter.link([dxbc], 'wgsl').stages.vertex?.code;
  // @ts-expect-error
  lifter.translate(dxbc, 'wgsl', { flipy: true });
  ${documents.map((text, i) => `export const document${i}: Reflection<'both'> = ${text};`).join('\n')}`,
);
const flags =
  '--noEmit --strict --skipLibCheck --allowJs --checkJs --target es2022 --module nodenext --types node'.split(' ');
const files = ['example.js', 'typed.ts', join(nodeModules, '@webgpu', 'types', 'dist', 'index.d.ts')];
execFileSync(join(nodeModules, '.bin', 'tsc'), [...flags, '--typeRoots', join(nodeModules, '@types'), ...files], {
  cwd: project,
  stdio: 'inherit',
});
