// A tiny WebGL game: walk the courier to the door with W, A, S and D, run with Shift, drag to pan.

const COLUMNS = 16;
const ROWS = 8;
const WALKING_SPEED = 8; // tiles a second

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const canvas = /** @type {HTMLCanvasElement} */ (element("map"));
const light = /** @type {HTMLSelectElement} */ (element("light"));
const gl = canvas.getContext("webgl");
if (!gl) throw new Error("WebGL is not available");

const number = new URLSearchParams(location.search).get("level") ?? "1";
/** @type {{start: number[], door: number[], houses: number[][]}} */
const level = (await (await fetch("/levels.json")).json())[number];

const courier = [...level.start];
const pan = [0, 0];
const held = new Set();
let started = false;
let previousFrame = 0;

addEventListener("keydown", (event) => held.add(event.code));
addEventListener("keyup", (event) => held.delete(event.code));
element("start").addEventListener("click", () => (started = true));
element("start").removeAttribute("disabled");
canvas.addEventListener("pointermove", (event) => {
  if (!event.buttons) return;
  pan[0] += event.movementX;
  pan[1] += event.movementY;
});

/** @param {number} seconds */
function walk(seconds) {
  const distance = seconds * WALKING_SPEED * (held.has("ShiftLeft") ? 2 : 1);
  /** @type {(back: string, forward: string) => number} */
  const step = (back, forward) => distance * (Number(held.has(forward)) - Number(held.has(back)));
  courier[0] = Math.min(Math.max(courier[0] + step("KeyA", "KeyD"), 1), COLUMNS - 2);
  courier[1] = Math.min(Math.max(courier[1] + step("KeyW", "KeyS"), 1), ROWS - 2);
}

/** @param {WebGLRenderingContext} gl */
function draw(gl) {
  const tile = canvas.width / COLUMNS;
  /** @type {(at: number[], size: number[], colour: number[]) => void} */
  const fill = ([x, y], [width, height], colour) => {
    const [red, green, blue] = colour.map((part) => (light.value === "night" ? part * 0.45 : part));
    gl.scissor(x * tile + pan[0], canvas.height - (y + height) * tile - pan[1], width * tile, height * tile);
    gl.clearColor(red, green, blue, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
  };
  gl.enable(gl.SCISSOR_TEST);
  fill([-COLUMNS, -ROWS], [3 * COLUMNS, 3 * ROWS], [0.3, 0.6, 0.4]);
  for (const house of level.houses) fill(house, [1.5, 1.5], [0.8, 0.45, 0.35]);
  fill(level.door, [1, 1], [1, 0.85, 0.3]);
  fill([courier[0] + 0.2, courier[1] + 0.2], [0.6, 0.6], [0.15, 0.3, 0.9]);
}

/** @param {number} time */
function frame(time) {
  if (started) walk((time - previousFrame) / 1000);
  previousFrame = time;
  const atDoor = Math.hypot(courier[0] - level.door[0], courier[1] - level.door[1]) < 0.5;
  if (atDoor) Object.assign(courier, level.door);
  if (gl) draw(gl);
  element("status").textContent = `level ${number}: ${atDoor ? "delivered" : started ? "on the way" : "ready"}`;
  element("view").textContent = `${light.value}, panned ${pan.join(", ")}`;
  requestAnimationFrame(frame);
}
requestAnimationFrame(frame);

export {};
