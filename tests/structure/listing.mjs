// Turns a listing into a shader file, for the tests that write their own.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { dxbcLift, scratch } from '../support/judges.mjs';

/** Gives the file's path. A semicolon in the listing separates instructions, as a newline does. */
export function assemble(name, listing) {
  const path = join(scratch, `${name.replace(/\W+/g, '-')}.dxbc`);
  execFileSync(dxbcLift, ['assemble', '-', '-o', path], { input: listing.replaceAll(';', '\n') });
  return path;
}
