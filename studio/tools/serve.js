// Serves dist/studio on 127.0.0.1. Any server of static files would do.

import { join } from "node:path";
import { context } from "esbuild";
import { ROOT } from "./content.js";

const server = await context({});
const options = { host: "127.0.0.1", port: Number(process.argv[2]) };
const { port } = await server.serve({ ...options, servedir: join(ROOT, "dist/studio") });
console.log(`The studio is at http://127.0.0.1:${port}/. Ctrl-C stops serving it.`);
