// What tools/build.js supplies.

declare module "studio:content" {
  type Language = import("./work/program.ts").Language;
  type Program = import("./work/program.ts").Program;

  export interface Lesson {
    title: string;
    html: string;
    /** It is played on 32 × 32, with the seeds from 1 to `maps`. */
    boss: { opponent: string; wins: number; maps: number };
    /** The text of the starter's main file. */
    start: Record<Language, string>;
    solution: Record<Language, string>;
  }

  export const starters: Record<Language, Program>;
  export const opponents: { name: string; summary: string }[];
  export const lessons: Lesson[];
}

declare module "*.py" {
  const text: string;
  export default text;
}

declare module "*.css" {
  const text: string;
  export default text;
}

declare module "pyodide/pyodide.asm.mjs" {
  const create: NonNullable<import("pyodide").PyodideConfig["createPyodideModule"]>;
  export default create;
}

/** The folder of Python's files, which is named after their version. */
declare const PYTHON_FOLDER: string;
