// Pyodide as one script, which a worker can evaluate without loading anything.

import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import lock from "pyodide/pyodide-lock.json";

export const start = (indexURL: string): ReturnType<typeof loadPyodide> =>
  loadPyodide({
    indexURL,
    createPyodideModule,
    packageBaseUrl: indexURL,
    lockFileContents: JSON.stringify({ info: lock.info, packages: {} }),
    // Sets of strings keep one order, so that a seed gives one game.
    env: { PYTHONHASHSEED: "0" },
  });
