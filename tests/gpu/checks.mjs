// What the tests of this folder share: counting outcomes, and ending with a verdict.
import process from 'node:process';
import { fixtures } from '../support/judges.mjs';

export const fixture = (name) => `${fixtures}/${name}.dxbc`;

/** The drivers, or other names, that the command line selects among `names`; all of them if it names none. */
export function selected(names) {
  const chosen = names.filter((name) => process.argv.includes(name));
  return chosen.length ? chosen : names;
}

/** The items whose name matches the regular expression after --only. */
export function only(items, nameOf = String) {
  const at = process.argv.indexOf('--only');
  return at < 0 ? undefined : items.filter((item) => nameOf(item).match(process.argv[at + 1]));
}

export class Tally {
  #counts = new Map();

  constructor(title) {
    this.title = title;
  }

  /** Counts an outcome. One with a `detail` is also printed, so the log lists every exception. */
  add(outcome, detail) {
    this.#counts.set(outcome, (this.#counts.get(outcome) ?? 0) + 1);
    if (detail) console.log(`${this.title}: ${outcome}: ${detail}`);
  }

  fail(detail) {
    this.add('FAILED', detail);
    process.exitCode = 1;
  }

  /** Fails for an error, unless reflection had foretold it or `cause` accounts for it. */
  explain(driver, name, error, cause) {
    const detail = `${name}: ${error.message}`;
    if (error.refused && driver.target === 'wgsl') this.add('refused for WGSL', detail);
    else if (error.lacks) this.add(`the device lacks ${error.lacks}`, name);
    else if (cause) this.add(cause, detail);
    else this.fail(detail);
  }

  /** Passes unless `action` throws. */
  async check(name, action) {
    try {
      await action();
      this.add('passed');
    } catch (error) {
      this.fail(`${name}: ${error.message}`);
    }
  }

  report() {
    for (const [outcome, count] of this.#counts) console.log(`${this.title}: ${count} × ${outcome}`);
  }
}
