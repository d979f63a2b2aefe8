// What the tests of web/ share: the folder that `make web` builds, and the module in it.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, fixtures, skip } from '../support/judges.mjs';

export const site = join(build, 'web', 'site');
export const packageFolder = join(site, 'module');
export const wasmPath = join(packageFolder, 'dxbc-lift.wasm');

if (!existsSync(wasmPath)) skip('clang cannot link WebAssembly; run scripts/install-judges, and then configure again');

export const importBuilt = (name) => import(pathToFileURL(join(site, name)));
export const { load, LiftError } = await importBuilt('module/index.js');

export const fixturePath = (name) => join(fixtures, `${name}.dxbc`);
export const fixture = (name) => readFileSync(fixturePath(name));
