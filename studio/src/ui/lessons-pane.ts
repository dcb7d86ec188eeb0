// The lessons of the manual's tutorial, each with its boss.

import { type Lesson, lessons, starters } from "studio:content";
import type { GameResult } from "../engine/worker.ts";
import { LANGUAGES, languageOf } from "../work/program.ts";
import { preference, setPreference } from "../work/store.ts";
import type { Workspace } from "../work/workspace.ts";
import { button, byId, type Child, fill, onClick } from "./dom.ts";
import type { GamePane } from "./game-pane.ts";
import { conclusion, Series } from "./series.ts";
import { chooseSetup } from "./setup-form.ts";

const isBeaten = ({ title }: Lesson): boolean => preference(`beaten/${title}`) === true;
const setupOf = ({ boss }: Lesson) => ({ opponent: boss.opponent, size: 32, players: 2, seed: 1 });

export function mountLessonsPane(workspace: Workspace, games: GamePane): void {
  const series = new Series(byId("fight"), byId("fight-report"), (job) => games.run(job));
  let current = Math.max(
    0,
    lessons.findIndex(({ title }) => title === preference("lesson")),
  );

  const openCode = (part: "start" | "solution"): void => {
    const [lesson, language] = [lessons[current], languageOf(workspace.bot)];
    const { entry, files } = starters[language];
    const name = `Lesson ${current + 1}${part === "solution" ? " solved" : ""}, ${LANGUAGES[language]}`;
    workspace.create(name, { entry, files: { ...files, [entry]: lesson[part][language] } });
    chooseSetup(setupOf(lesson));
  };

  const showList = (): void => {
    const entry = (lesson: Lesson, index: number): Node => {
      const [label, state] = isBeaten(lesson) ? ["✓ ", "beaten"] : ["", ""];
      return Object.assign(
        button(`${label}${index + 1}`, () => go(index), state),
        {
          title: lesson.title,
          ariaLabel: `Lesson ${index + 1}: ${lesson.title} ${state}`,
          ariaCurrent: String(index === current),
        },
      );
    };
    fill(byId("lesson-list"), ...lessons.map(entry));
    byId("next-lesson").hidden = !isBeaten(lessons[current]) || current + 1 === lessons.length;
  };

  const showText = (): void => {
    const [article, language] = [byId("lesson"), languageOf(workspace.bot)];
    // This is the project's own text, made into HTML by the build.
    article.innerHTML = lessons[current].html;
    for (const part of article.querySelectorAll<HTMLElement>("[data-language]")) {
      if (part.dataset.language !== language) part.remove();
      else
        part.firstElementChild?.after(
          button("Open it as a new bot", () => openCode("solution"), "link"),
        );
    }
  };

  const go = (index: number): void => {
    current = index;
    setPreference("lesson", lessons[index].title);
    series.clear();
    showList();
    showText();
    byId("lesson-list").querySelectorAll("button")[index].focus();
  };

  const judge = (lesson: Lesson, results: GameResult[]): Child[] => {
    const { opponent, wins: needed, maps } = lesson.boss;
    const wins = results.filter(({ rank }) => rank === 1).length;
    const count = `You won ${wins} of ${maps} games, and needed ${needed}.`;
    if (wins < needed) {
      return [conclusion("bad", "Not yet.", `${count} Watch a lost game, and read its review.`)];
    }
    setPreference(`beaten/${lesson.title}`, true);
    showList();
    return [conclusion("good", `You beat ${opponent}.`, count)];
  };

  workspace.listen((change) => {
    if (change !== "opened") return;
    series.clear();
    showText();
  });
  onClick("start-lesson", () => openCode("start"));
  onClick("next-lesson", () => go(current + 1));
  onClick("fight", () => {
    const [lesson, { bot }] = [lessons[current], workspace];
    return series.toggle(() => ({
      botId: bot.id,
      sides: [{ name: `Your code against ${lesson.boss.opponent}`, program: bot }],
      setup: setupOf(lesson),
      maps: lesson.boss.maps,
      conclude: ([results]) => judge(lesson, results),
    }));
  });
  showList();
}
