// Runs the operation catalogue with one installed client. The plan comes as JSON on
// standard input; standard output gets {total} and then a JSON line per operation.
import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { MARKER_TITLE, appliesTo, causes, eventually } from "./operation.mjs";

/** @import { Adapter, Connection, Operation, Plan } from "./operation.mjs" */

const OPERATION_TIMEOUT = 60_000;

const plan = /** @type {Plan} */ (await json(process.stdin));
/** @type {Adapter} */
const adapter = await import(plan.client === "puppeteer-core" ? "./puppeteer.mjs" : "./playwright.mjs");
const sections = plan.sections ? (await import(plan.sections)).default : await adapter.sections(plan);
const operations = /** @type {Operation[]} */ (sections.flat())
  .filter(({ name }) => appliesTo(plan.version, name))
  .filter(({ scripted }) => (scripted ? plan.scripts !== "skip" : plan.scripts !== "run"));

/** @param {object} line */
const report = (line) => console.log(JSON.stringify(line));

/** Runs an operation that carries the caller's script, which must run or be refused as the plan says.
 * @param {Operation} operation @param {Connection} connection */
async function attempt(operation, connection) {
  const bench = await connection.bench(plan.scripts === "run");
  const markerRan = async () => (await bench.page.title()) === MARKER_TITLE;
  if (plan.scripts === "run") {
    if (!(await operation.run(bench))) await eventually(markerRan, true);
    return;
  }
  const outcome = await Promise.resolve(operation.run(bench)).then((effect) => (effect === false ? "dropped" : "it succeeded"), causes);
  assert.match(outcome, /^dropped$|javascript:evaluate|ERR_BLOCKED_BY_CLIENT/);
  assert.equal(await markerRan().catch(() => false), false, "the marker script ran");
}

/** Operations that need the same capabilities share a socket, which is how the recorder learns what each call needs.
 * @param {string} needs */
async function runGroup(needs) {
  const connection = await adapter.connect(plan, { Authorization: `Bearer ${plan.token}`, "X-Pin-Needs": needs });
  for (const operation of operations.filter((candidate) => candidate.needs === needs)) {
    const started = performance.now();
    const running = operation.scripted ? attempt(operation, connection) : connection.bench(false).then(operation.run);
    const late = new Promise((_, reject) => setTimeout(reject, OPERATION_TIMEOUT, new Error("it did not finish")).unref());
    const error = await Promise.race([running, late]).then(() => "", causes);
    await connection.tidy();
    const { area, name, scripted } = operation;
    report({ area, name, needs, scripted, error, milliseconds: Math.round(performance.now() - started) });
  }
  await connection.close();
}

// An operation that fails half-way leaves promises behind, and has been reported already.
process.on("unhandledRejection", () => {});
report({ total: operations.length });
await Promise.all([...new Set(operations.map(({ needs }) => needs))].map(runGroup));
process.stdout.write("", () => process.exit(0));
