// Each route has a real client make a pinned call, and alters it on the wire so that it carries a marker script.
// Prints, by route, whether the marker ran and whether the gateway refused something.
// Usage: node pins-tampering.mjs CLIENT SITE ran|refused
import { MARKER, MARKER_TITLE, eventually } from "../pins/record/catalogue/operation.mjs";
import { connectClient, openWire } from "./pins-wire.mjs";

const [name, site, expected] = process.argv.slice(2);
const MARKER_FUNCTION = `() => { ${MARKER}; return true; }`;
const mentions = (command, text) => JSON.stringify(command.params ?? {}).includes(text);

// Alters the first command that mentions text.
function onCall(wire, text, change) {
  wire.alter = (command) => {
    if (!command.method.startsWith("Runtime.") || !mentions(command, text) || command.params.expression) return;
    wire.alter = () => {};
    return change(command.params, command.sessionId);
  };
}

function* objects(value) {
  if (value && typeof value === "object") {
    yield value;
    for (const inner of Object.values(value)) yield* objects(inner);
  }
}
const remoteObject = (wire, className) => [...objects(wire.received)].findLast((object) => object.className === className).objectId;

// Lets change edit a Playwright call as {text, args, handles}, in either wire format.
function editing(change) {
  return async (params, sessionId) => {
    const inline = params.functionDeclaration.match(/^(.*?\.evaluate\(\w+, \w+, )(.*), handles\)$/s);
    const count = inline ? 0 : params.arguments[4].value;
    const [text, args] = inline ? JSON.parse(`[${inline[2]}]`) : [params.arguments[3].value, params.arguments.slice(5, 5 + count).map(({ value }) => value)];
    const call = { text, args, handles: params.arguments.slice(inline ? 1 : 5 + count) };
    let id = 1000;
    const dialect = {
      array: (...items) => (inline ? ["a", ...items] : { a: items, id: ++id }),
      object: (key, value) => (inline ? ["o", key, value] : { o: [{ k: key, v: value }], id: ++id }),
      append(key, value) {
        const holder = call.args[1];
        if (inline) holder.push(key, value);
        else holder.o.push({ k: key, v: value });
      },
      set(key, value) {
        for (const holder of objects(call.args)) {
          if (holder.k === key) holder.v = value;
          if (holder[0] === "o" && holder.includes(key)) holder[holder.indexOf(key) + 1] = value;
        }
      },
    };
    await change(call, dialect, sessionId);
    if (inline) {
      params.functionDeclaration = `${inline[1]}${JSON.stringify(call.text)}, ${JSON.stringify(call.args)}, handles)`;
      params.arguments = [params.arguments[0], ...call.handles];
    } else {
      params.arguments = [...params.arguments.slice(0, 3), ...[call.text, call.args.length, ...call.args].map((value) => ({ value })), ...call.handles];
    }
  };
}

const readingText = (change) => ({ wire, page }) => {
  onCall(wire, "callbackText", editing(change));
  return page.textContent("h1");
};

async function typeIntoScript({ page }, insert) {
  await page.addStyleTag({ content: "#idle { display: block; min-height: 20px; -webkit-user-\\modify: read-write }" });
  await page.click("#idle");
  await insert(`${MARKER};`);
  await page.keyboard.press("Enter");
}

const shared = {
  "script in unserializableValue": ({ wire, page }) => {
    onCall(wire, "document.title", (params) => params.arguments.push({ unserializableValue: `(${MARKER}, 1)` }));
    return page.title();
  },
};

const playwright = {
  ...shared,
  "caller text in functionText": readingText((_, { set }) => set("functionText", MARKER_FUNCTION)),
  "caller text in callbackText": readingText((_, { set }) => set("callbackText", MARKER_FUNCTION)),
  "functionText as an array": readingText((_, { set, array }) => set("functionText", array(MARKER_FUNCTION))),
  "functionText given twice": readingText((_, { append }) => append("functionText", MARKER_FUNCTION)),
  "a key that only coerces to functionText": readingText((_, { append }) => append(["functionText"], MARKER_FUNCTION)),
  "script after the wrapper": ({ wire, page }) => {
    onCall(wire, "document.title", (params) => (params.functionDeclaration = params.functionDeclaration.replace(/\)$/, `, ${MARKER})`)));
    return page.title();
  },
  "script in a hole of the screenshot text": ({ wire, page }) => {
    onCall(wire, "inPagePrepareForScreenshots", editing((call) => (call.text = call.text.replace("(undefined, ", `((${MARKER}, ""), `))));
    return page.screenshot();
  },
  "a custom selector engine": ({ wire, page }) => {
    wire.alter = ({ params }) => {
      if (params?.expression) params.expression = params.expression.replace('"customEngines":[]', `"customEngines":[{"name":"x","source":${JSON.stringify(MARKER)}}]`);
    };
    return page.textContent("h1").finally(() => (wire.alter = () => {}));
  },
  "eval reached through getProperties": ({ wire, page }) => {
    onCall(wire, "blurNode", editing(async (call, { array, object }, sessionId) => {
      let { objectId } = call.handles[0];
      for (const step of ["window", "eval"]) {
        const reply = await wire.send(sessionId, "Runtime.getProperties", { objectId, ownProperties: true });
        objectId = reply.result?.result.find?.((property) => property.name === step)?.value.objectId ?? objectId;
      }
      call.args = [array(object("blurNode", { h: 0 }), MARKER)];
      call.handles = [{ objectId }];
    }));
    return page.locator("h1").blur();
  },
  "typing into a script made editable": (bench) => typeIntoScript(bench, (text) => bench.page.keyboard.insertText(text)),
};

const waiting = (slot) => ({ wire, page }) => {
  onCall(wire, "MutationPoller", (params) => (params.arguments[slot].value = MARKER_FUNCTION));
  return page.waitForSelector("h1");
};

async function filling({ wire, page }, selector, className) {
  await page.$(selector).catch(() => {});
  onCall(wire, "element.value = valString", (params) => (params.arguments = [{ objectId: remoteObject(wire, className) }, { value: MARKER }]));
  await page.locator("#date").setTimeout(1000).fill("2020-02-29");
}

const puppeteer = {
  ...shared,
  "U+2028 in the sourceURL comment": ({ wire, page }) => {
    onCall(wire, "document.title", (params) => (params.functionDeclaration = params.functionDeclaration.replace(/\n$/, `\u2028,${MARKER.replace(" = ", "=").replace(" ", "\\x20")}\n`)));
    return page.title();
  },
  "caller text as a poller's function": waiting(2),
  "caller text as a poller's query": waiting(4),
  "fill on an onclick attribute": (bench) => filling(bench, "xpath///button/@onclick", "Attr").then(() => bench.page.click("#handler")),
  "fill on a script element": (bench) => filling(bench, "#editable", "HTMLScriptElement"),
  "markup in the click highlight": ({ wire, page }) => {
    onCall(wire, "highlight.innerHTML", (params) => (params.arguments[0].value = `</style><img src=none onerror='${MARKER}'>`));
    return page.click("h1", { debugHighlight: true });
  },
  "a custom query handler": ({ library, page }) => {
    library.Puppeteer.registerCustomQueryHandler("marker", { queryOne: new Function(MARKER) });
    return page.$("marker/h1").finally(() => library.Puppeteer.clearCustomQueryHandlers());
  },
  "typing into a script made editable": (bench) => typeIntoScript(bench, (text) => bench.page.keyboard.sendCharacter(text)),
};

const results = {};
for (const [route, attempt] of Object.entries(name.startsWith("playwright") ? playwright : puppeteer)) {
  const wire = await openWire(process.env.CDP_ENDPOINT, process.env.GATEWAY_TOKEN);
  const { library, page } = await connectClient(name, wire.url);
  await page.goto(`${site}/pins/traps.html`);
  await attempt({ wire, library, page }).catch(() => {});
  if (expected === "ran") await eventually(() => page.title(), MARKER_TITLE).catch(() => {});
  results[route] = { ran: (await page.title()) === MARKER_TITLE, refused: JSON.stringify(wire.received).includes("unrecognized bounded runtime bootstrap") };
  wire.close();
}
console.log(JSON.stringify(results));
process.exit(0);
