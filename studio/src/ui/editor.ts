// CodeMirror, with the viewer's colours and a mark for the line of an error.

import { autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { javascript } from "@codemirror/lang-javascript";
import { python } from "@codemirror/lang-python";
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";

const COLOURS = HighlightStyle.define([
  { tag: tags.keyword, color: "#c9a5ff" },
  { tag: [tags.string, tags.regexp], color: "#72dfa9" },
  { tag: [tags.number, tags.bool, tags.null], color: "#f5cf6b" },
  { tag: tags.comment, color: "#8496b0" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], color: "#7cc8ff" },
  { tag: [tags.function(tags.definition(tags.variableName)), tags.className], color: "#7cc8ff" },
  { tag: [tags.operator, tags.punctuation], color: "#b4c2d6" },
]);

const THEME = EditorView.theme(
  {
    "&": { height: "100%" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { font: "12.5px / 1.55 var(--mono)" },
    ".cm-gutters": { border: "0", background: "var(--card)", color: "#6b7d97" },
    ".cm-lineNumbers .cm-gutterElement": { padding: "0 8px 0 12px" },
    // The rest of a long line is indented, so that it does not look like a line of its own.
    ".cm-line": { paddingLeft: "calc(6px + 6ch)", textIndent: "-6ch" },
    ".cm-activeLine": { background: "none" },
    "&.cm-focused .cm-activeLine": { background: "#9fd4ff0d" },
    ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground":
      { background: "#2f4b73" },
    ".cm-selectionMatch": { background: "#9fd4ff22" },
    ".cm-panels, .cm-tooltip": { border: "0", background: "var(--control)" },
    ".cm-line.error-line": { background: "#ff9d8a26", boxShadow: "inset 2px 0 var(--bad)" },
  },
  { dark: true },
);

/** Holds the position of the line's start, or null for no mark. */
const markError = StateEffect.define<number | null>();

const errorLine = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { docChanged, effects }) {
    const start = effects.find((effect) => effect.is(markError))?.value;
    if (start === undefined && !docChanged) return marks;
    const mark = Decoration.line({ class: "error-line" });
    return typeof start === "number" ? Decoration.set(mark.range(start)) : Decoration.none;
  },
  provide: (field) => EditorView.decorations.from(field),
});

function languageFor(path: string): Extension {
  if (path.endsWith(".py")) return [python(), indentUnit.of("    ")];
  return /\.js(on)?$/.test(path) ? javascript() : [];
}

export class Editor {
  #view: EditorView;
  #path = "";
  /** The other files, each with its selection and its history. */
  #states = new Map<string, EditorState>();
  #onType: (path: string, text: string) => void;

  constructor(parent: HTMLElement, onType: (path: string, text: string) => void) {
    this.#view = new EditorView({ parent });
    this.#onType = onType;
  }

  /** Shows a file. It keeps its history, unless `text` is not what the editor had. */
  show(path: string, text: string): void {
    this.#states.set(this.#path, this.#view.state);
    const known = this.#states.get(path);
    const isCurrent = known?.doc.eq(known.toText(text));
    if (isCurrent && path === this.#path) return;
    const state = known && isCurrent ? known : this.#newState(path, text);
    const anchor = Math.min(known?.selection.main.head ?? 0, state.doc.length);
    this.#path = path;
    this.#view.setState(state);
    this.#view.dispatch({ selection: { anchor }, scrollIntoView: true });
  }

  /** Forgets all files, before another bot is shown. */
  reset(): void {
    this.#states.clear();
    this.#path = "";
  }

  markLine(number: number): void {
    const { doc } = this.#view.state;
    const { from, to } = doc.line(Math.max(1, Math.min(number, doc.lines)));
    const effects = [markError.of(from), EditorView.scrollIntoView(from, { y: "center" })];
    this.#view.dispatch({ effects, selection: { anchor: to } });
  }

  clearMarks(): void {
    const clear = { effects: markError.of(null) };
    for (const [path, state] of this.#states) this.#states.set(path, state.update(clear).state);
    this.#view.dispatch(clear);
  }

  focus(): void {
    this.#view.focus();
  }

  #newState(path: string, doc: string): EditorState {
    // The page runs the bot on this key, for which CodeMirror would add a line.
    const run = { key: "Mod-Enter", run: () => true };
    const keys = [...closeBracketsKeymap, ...defaultKeymap, ...searchKeymap, ...historyKeymap];
    const extensions = [
      [lineNumbers(), highlightSpecialChars(), highlightActiveLine(), highlightSelectionMatches()],
      [history(), drawSelection(), indentOnInput(), bracketMatching(), closeBrackets()],
      [autocompletion(), languageFor(path), syntaxHighlighting(COLOURS), THEME, errorLine],
      EditorView.lineWrapping,
      keymap.of([run, ...keys, indentWithTab]),
      EditorView.contentAttributes.of({ "aria-label": `Code of ${path}` }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) this.#onType(path, state.doc.toString());
      }),
    ];
    return EditorState.create({ doc, extensions });
  }
}
