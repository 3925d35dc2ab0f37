// Lists the texts that a client's source passes to an evaluating call, and prints those that a
// recording has not reached and that have no reason below. Usage: node pins-unreached.mjs DIR < texts.json
import { readFileSync, readdirSync, existsSync } from "node:fs";
import { basename, join } from "node:path";
import { json } from "node:stream/consumers";
import { parse } from "acorn";

// Why a text is never pinned, by "file method" of the call that sends it.
const NEVER = [
  [/ (setContent|setFrameContent)$/, "writes the caller's markup"],
  [/ _?addScriptTag$/, "adds the caller's script"],
  [/ _?addStyleTag$/, "a sheet from a URL cannot be checked for user-modify", /href/],
  [/ (waitForFunctionExpressionOnElement|extendInjectedScript)$|^CustomQueryHandler /, "compiles the caller's text"],
  [/^WaitTask /, "only waitForFunction polls on a timer", /IntervalPoller/],
  [/^(ElementHandle \$\$eval|QueryHandler _querySelectorAll)$/, "serves only $$eval and custom query handlers, which carry the caller's text"],
  [/^(Frame frameElement|JSHandle getProperties)$/, "serves WebDriver BiDi; over CDP a subclass does without it"],
  [/^overlay /, "user overlays are the caller's markup"],
  [/^(page dispatch|Frame removeExposedFunctionBinding)$/, "serves the caller's bindings"],
  [/^webmcp /, "calls page functions that the caller names"],
  [/^(launchApp|crDevTools) /, "serves Playwright's own windows, never a connected browser"],
  [/^Binding run$/, "the ARIA bindings throw nothing but errors", /\(name, seq, error\)/],
];

const EVALUATING = /evaluate|\$eval|callOn|waitForFunction|addInitScript|interpolateFunction/i;
const OTHER_BROWSERS_AND_TOOLS = /firefox|webkit|bidi|android|electron|tools\/|dispatchers|recorder|debugController|trace\/viewer/i;

const dir = process.argv[2];
const recorded = (await json(process.stdin)).join("\0");
const bundle = join(dir, "lib/coreBundle.js");
const roots = existsSync(bundle) ? [] : ["lib/server", "lib/client", ...["api", "cdp", "common"].flatMap((part) => [`lib/puppeteer/${part}`, `lib/esm/puppeteer/${part}`])];
const files = roots.map((root) => join(dir, root)).filter(existsSync)
  .flatMap((root) => readdirSync(root, { recursive: true }).filter((name) => name.endsWith(".js")).map((name) => join(root, name)));

function* nodes(node, method = "") {
  if (node.type === "MethodDefinition" || (node.type === "FunctionDeclaration" && !method)) method = (node.key ?? node.id).name;
  yield [node, method];
  for (const child of Object.values(node).flat()) if (child?.type) yield* nodes(child, method);
}

// A text is reached when each of its fixed fragments was sent.
function fragments(argument, source, named) {
  const node = argument.callee?.name === "String" ? argument.arguments[0] : argument.type === "Identifier" ? named.get(argument.name) : argument;
  if (node?.type.includes("Function")) return source.slice(node.start, node.end).split(/PLACEHOLDER\('\w+'\)/);
  if (node?.type === "TemplateLiteral") return node.quasis.map((quasi) => quasi.value.cooked.trim());
  return typeof node?.value === "string" && /[.(]/.test(node.value) ? [node.value] : [];
}

let listed = 0;
for (const file of roots.length ? files : [bundle]) {
  const source = readFileSync(file, "utf8");
  const all = [...nodes(parse(source, { ecmaVersion: "latest", sourceType: "module", allowHashBang: true }))];
  const named = new Map(all.filter(([node]) => node.type === "FunctionDeclaration").map(([node]) => [node.id.name, node]));
  const parts = [...source.matchAll(/^\/\/ (packages\/\S+)/gm)];
  for (const [call, method] of all) {
    if (call.type !== "CallExpression" || !EVALUATING.test(call.callee.property?.name ?? call.callee.name ?? "")) continue;
    const part = parts.findLast(({ index }) => index < call.start)?.[1] ?? file.slice(dir.length);
    if (OTHER_BROWSERS_AND_TOOLS.test(part)) continue;
    const where = `${basename(part).replace(/\.[jt]s$/, "")} ${method}`;
    for (const text of call.arguments.map((argument) => fragments(argument, source, named)).filter(({ length }) => length)) {
      listed++;
      const excused = NEVER.some(([place, , only]) => place.test(where) && (only?.test(text.join("")) ?? true));
      if (!excused && !text.every((fragment) => recorded.includes(fragment))) console.log(`${where}: ${text.join("…").replace(/\s+/g, " ").slice(0, 120)}`);
    }
  }
}
if (listed < 40) console.log(`only ${listed} texts were found in ${dir}: its layout has changed`);
