// What the driver can call. It runs in an isolated world, which shares the page's DOM but none of
// its JavaScript objects, and caller text reaches it only as arguments.
import { invalidSelectors } from "./css.js";
import { Problem } from "./dom.js";
import { choose, fileInput, focusOn, prepareFill } from "./form.js";
import { locate, references } from "./locate.js";
import { aim, arm, boxOf, disarm, project, runQueuedTasks } from "./pointer.js";
import { expectState, probe, readText, responseStatus, watchText } from "./read.js";
import { snapshot } from "./snapshot.js";

/** @param {string} prefix starts each reference of this document */
export function install(prefix) {
  references.prefix = prefix;
  /** @type {Record<string, (argument: any) => unknown>} */
  const functions = {
    aim, arm, boxOf, choose, disarm, expectState, fileInput, focusOn,
    invalidSelectors, prepareFill, probe, project, readText, responseStatus, runQueuedTasks, snapshot, watchText,
  };
  return {
    /** @param {string} ref */
    element: (ref) => locate({ ref }),
    /**
     * @param {string} name
     * @param {unknown} argument
     */
    async call(name, argument) {
      try {
        return { value: await functions[name](argument) };
      } catch (error) {
        if (error instanceof Problem) return { problem: error.report };
        throw error;
      }
    },
  };
}
