// What the catalogue's operations are made of.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";

/**
 * @typedef {object} Plan
 * @property {string} client
 * @property {string} version
 * @property {string} dir The client package.
 * @property {string} [testDir] Playwright's test package, when the same release of it is installed alongside.
 * @property {string} socket
 * @property {string} token
 * @property {string} site The fixture's folder of pages, with a final slash.
 * @property {string} scratch A folder that the gateway takes uploads from. It holds folder/one.txt and folder/two.txt.
 * @property {boolean} watch Whether to have the debugger report what each page compiles.
 * @property {"skip" | "refuse" | "run"} scripts What must become of caller script. With "run", nothing else is run.
 * @property {string} [sections] A module whose default export stands in for the catalogue.
 *
 * @typedef {{ area: string, name: string, needs: string, scripted: boolean, run: (bench: any) => unknown }} Operation
 * @typedef {{ bench: (isolated: boolean) => Promise<any>, tidy: () => Promise<unknown>, close: () => Promise<void> }} Connection
 * @typedef {{ sections: (plan: Plan) => Promise<Operation[][]>, connect: (plan: Plan, headers: Record<string, string>) => Promise<Connection> }} Adapter
 */

// What a section's operations may do. A pinned call needs what all the sections that send it have in common,
// so an operation under READ or STORAGE must not change the page through a pinned call.
export const READ = "page:read";
export const WRITE = "page:write";
export const UPLOAD = "page:write,file:upload";
export const EMULATE = "page:write,browser:mutate";
export const STORAGE = "storage:read";
/**
 * For operations that carry the caller's script. When one succeeds it lets MARKER run, or returns something true.
 * Where the client hides a refusal, the operation returns false on finding that nothing happened.
 */
export const SCRIPT = "javascript:evaluate";

export const MARKER_TITLE = "marker ran";
export const MARKER = `document.title = "${MARKER_TITLE}"`;

// The recorder knows these values, and puts a rule on each argument in which one turns up.
export const PROPERTY_PROBE = "localName";
export const STYLE_PROBE = "/* style probe */ h1 { display: none }";

/**
 * Makes operations of named functions.
 * @template Bench
 * @param {string} area @param {string} needs @param {Record<string, (bench: Bench) => unknown>} named
 * @returns {Operation[]}
 */
export function section(area, needs, named) {
  return Object.entries(named).map(([name, run]) => ({ area, name, needs, run, scripted: needs === SCRIPT }));
}

/** A name that ends in "(since 1.2)" or "(before 1.2)" is for those releases alone. @param {string} version @param {string} name */
export function appliesTo(version, name) {
  const [, side, edge] = name.match(/\((since|before) ([\d.]+)\)$/) ?? [];
  return !side || (version.localeCompare(edge, "en", { numeric: true }) < 0) === (side === "before");
}

/** Imports a module as the package at dir would. @param {string} dir @param {string} name */
export async function importFrom(dir, name) {
  const module = await import(pathToFileURL(createRequire(join(dir, "package.json")).resolve(name)).href);
  return { ...module.default, ...module };
}

/** @param {any} error @returns {string} */
export function causes(error) {
  return [error?.message || String(error), ...(error?.cause ? [causes(error.cause)] : [])].join(": ");
}

/** @param {unknown} actual A value, or a promise of one. @param {unknown} expected */
export async function is(actual, expected) {
  if (expected instanceof RegExp) assert.match(String(await actual), expected);
  else assert.deepEqual(await actual, expected);
}

/** @template T @param {Promise<T> | T} value @returns {Promise<NonNullable<T>>} */
export async function some(value) {
  const found = await value;
  assert.ok(found !== null && found !== undefined, "found nothing");
  return found;
}

/** @param {() => unknown} read @param {unknown} expected */
export async function eventually(read, expected) {
  for (const deadline = Date.now() + 15_000; Date.now() < deadline; await sleep(10)) {
    const actual = await read();
    if (expected instanceof RegExp ? expected.test(String(actual)) : isDeepStrictEqual(actual, expected)) return;
  }
  await is(read(), expected);
}

/** The action must fail for the given reason. @param {Promise<unknown>} action @param {RegExp} reason */
export async function fails(action, reason) {
  const error = await action.then(() => "it succeeded", causes);
  assert.match(error, reason);
  assert.doesNotMatch(error, /gateway token/);
}

/**
 * The action must time out after getting as far as reason says. How far it gets in a given time
 * depends on the machine, and retries send calls of their own, so the time grows until it is enough.
 * @param {(options: { timeout: number }) => Promise<unknown>} action @param {RegExp} reason
 */
export async function timesOut(action, reason) {
  let timeout = 150;
  while (timeout < 10_000 && !reason.test(await action({ timeout }).then(() => "", causes))) timeout *= 2;
  if (timeout >= 10_000) await fails(action({ timeout }), reason);
}

/** Returns the width and height of a PNG image. @param {Promise<Uint8Array>} image */
export async function pngSize(image) {
  const bytes = Buffer.from(await image);
  await is(bytes.toString("latin1", 1, 4), "PNG");
  return [bytes.readUInt32BE(16), bytes.readUInt32BE(20)];
}

/** Returns the start of a file as text. @param {Promise<Uint8Array>} file */
export const magic = async (file) => Buffer.from(await file).toString("latin1", 0, 16);
