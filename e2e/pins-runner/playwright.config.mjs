// Runs the matchers that work only inside Playwright's own runner, with tracing on.
export default {
  outputDir: `${process.env.SCRATCH}/results`,
  snapshotDir: `${process.env.SCRATCH}/snapshots`,
  updateSnapshots: "changed",
  reporter: "line",
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: { trace: "on" },
};
