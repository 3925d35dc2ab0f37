// A node:test reporter that prints one line for each case, in the form that cmd/smoke reads.
export default async function* report(events) {
  for await (const { type, data } of events) {
    if (type !== "test:pass" && type !== "test:fail") continue;
    const outcome = { name: data.name, status: "passed", seconds: data.details.duration_ms / 1000 };
    if (type === "test:fail") {
      const error = data.details.error.cause ?? data.details.error;
      Object.assign(outcome, { status: "failed", cause: String(error.stack ?? error).split("\n").slice(0, 14).join("\n") });
    } else if (data.skip) {
      Object.assign(outcome, { status: "not-applicable", cause: data.skip });
    }
    yield `smoke: ${JSON.stringify({ case: outcome })}\n`;
  }
}
