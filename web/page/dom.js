// All text reaches the page through these functions or textContent, as text nodes. Nothing parses markup.

/** @typedef {Node | string} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean | (() => void) | undefined>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, children = []) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  for (const child of children) made.append(child);
  return made;
}

/** The element of index.html with that ID. @type {(id: string) => HTMLElement} */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(title: string, open: boolean, children: Child[]) => HTMLElement} */
export const folder = (title, open, children) =>
  element('details', { open }, [element('summary', {}, [title]), ...children]);

/** A named row of controls. @type {(name: string, controls: HTMLElement[]) => HTMLElement} */
export const field = (name, controls) =>
  element('div', { className: 'field' }, [element('span', { title: name }, [name]), ...controls]);

/** @type {(name: string, choices: string[], value: string, changed: (value: string) => void) => HTMLElement} */
export function choice(name, choices, value, changed) {
  const options = choices.map((text) => element('option', { value: text, selected: text === value }, [text]));
  const select = element('select', { ariaLabel: name }, options);
  select.onchange = () => changed(select.value);
  return field(name, [select]);
}

/** @type {(error: unknown) => string} */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
