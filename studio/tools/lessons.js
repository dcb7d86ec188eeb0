// Reads the lessons out of the manual's tutorial, so that they are written once.
//
// A lesson is a section "## Lesson N: title" with a line that starts "**Boss:**". Its code is in
// <details> whose summary is "Starting code in LANGUAGE" or "Solution in LANGUAGE". There a block in
// that language is the whole main file, each `diff` block changes the code so far, and a part
// without a block means the starter.

import { Marked } from "marked";

const BOSS = /^\*\*Boss:\*\* beat `(\w+)` on (?:at least|all) (\d+) of the maps 1 to (\d+)\./m;
const CODE = /<details><summary>(Starting code|Solution) in (\w+)<\/summary>\n(.*?)<\/details>/gs;
const BLOCK = /^```(\w+)\n(.*?)^```$/gms;

/** @typedef {Record<import("../src/work/program.ts").Language, string>} Code The main file, by language. */

/** @type {(tutorial: string, starters: Code) => import("studio:content").Lesson[]} */
export function readLessons(tutorial, starters) {
  const sections = tutorial.split(/^(?=## )/m);
  const rules = sections.find((section) => section.startsWith("## The rules\n")) ?? "";
  const rulesBox = `<details><summary>The rules</summary>\n${rules.replace(/.*/, "")}</details>\n\n`;
  let code = starters;
  return sections
    .filter((section) => section.startsWith("## Lesson "))
    .map((section) => {
      const title = section.split("\n")[0].replace(/.*?: /, "");
      const [, opponent, wins, maps] = section.match(BOSS) ?? [];
      if (!opponent) throw new Error(`The lesson "${title}" has no boss`);
      const [start, solution] = [{ ...code }, { ...code }];
      for (const [, part, name, text] of section.matchAll(CODE)) {
        const language = name === "Python" ? "python" : "javascript";
        solution[language] = edit(solution[language], text) ?? starters[language];
        if (part === "Starting code") start[language] = solution[language];
      }
      code = solution;
      const shown = section.replace(CODE, (_, part, name, text) =>
        part === "Solution"
          ? `<details data-language="${name.toLowerCase()}"><summary>Solution</summary>\n${text}</details>`
          : "",
      );
      const html = markdown.parse(shown.replace(/^<details>/m, `${rulesBox}$&`), { async: false });
      return {
        title,
        html,
        boss: { opponent, wins: Number(wins), maps: Number(maps) },
        start,
        solution,
      };
    });
}

/** Null if `text` has no block. @type {(code: string, text: string) => string | null} */
function edit(code, text) {
  const blocks = [...text.matchAll(BLOCK)];
  if (blocks.length === 0) return null;
  return blocks.reduce(
    (soFar, [, kind, body]) => (kind === "diff" ? patch(soFar, body) : body),
    code,
  );
}

/** Lines of "@@" part the changes. @type {(code: string, diff: string) => string} */
function patch(code, diff) {
  return diff.split(/^@@\n/m).reduce((soFar, change) => {
    const lines = change.split("\n").slice(0, -1);
    const [before, after] = ["+", "-"].map((sign) =>
      lines.flatMap((line) => (line[0] === sign ? [] : `${line.slice(1)}\n`)).join(""),
    );
    const parts = `\n${soFar}`.split(`\n${before}`);
    if (parts.length !== 2) throw new Error(`This must be in the code exactly once:\n${before}`);
    return parts.join(`\n${after}`).slice(1);
  }, code);
}

const markdown = new Marked({
  renderer: {
    code({ text, lang }) {
      if (lang !== "diff") return false;
      const line = (/** @type {string} */ source) => {
        const kind = { "+": "good", "-": "bad" }[source[0]] ?? "quiet";
        const escaped = source.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
        return `<span class="${kind}">${source === "@@" ? "⋯" : escaped}</span>`;
      };
      return `<pre>${text.split("\n").map(line).join("\n")}</pre>`;
    },
    // The manual's other pages are not part of the studio.
    link({ tokens }) {
      return this.parser.parseInline(tokens);
    },
  },
});
