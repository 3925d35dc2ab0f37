// Runs the real clients for cmd/bench: one JSON request a line in, one JSON answer a line out.
// One process drives every target, so that all of them meet the same warmed-up client code.
import { createInterface } from "node:readline";
import { workloads } from "./workloads.mjs";

/** @type {Map<number, import("./workloads.mjs").Trial>} */
const trials = new Map();

/** @param {{ op: string, id: number, name: string, setup: import("./workloads.mjs").Setup, input: string }} request */
async function answer({ op, id, name, setup, input }) {
  if (op === "open") return void trials.set(id, await workloads[name](setup));
  const trial = trials.get(id);
  if (op === "once") return trial?.once(input);
  trials.delete(id);
  return trial?.close?.();
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  answer(request).then(
    (result) => console.log(JSON.stringify({ serial: request.serial, ...result })),
    (error) => console.log(JSON.stringify({ serial: request.serial, error: String(error?.message ?? error) })),
  );
}
process.exit();
