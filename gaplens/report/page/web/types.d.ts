// The shapes that the scripts share. Only the type check reads this file.

/** A row of a warehouse table. */
type Row = Record<string, any>;
/** What goes into an element. Lists are flattened, and what is falsy is skipped. */
type Child = Node | string | false | 0 | null | undefined | Child[];
type Choice = ReturnType<typeof import("choice.js").currentChoice>;
/** How figures are worded, and by what they are multiplied on an axis. */
type Scale = { show(value: number): string; factor: number; unit: string; zero?: boolean; isRate?: boolean };
/** A column's name, or a function of the row. */
type Key = string | ((row: Row) => any);
/** `words` is what the filter searches, and `fields` are the CSV's headings and values, where those are not `sortBy`'s. */
type Column = {
  heading: string; cell(row: Row): Child; sortBy(row: Row): any; words?(row: Row): string; isNumber?: boolean;
  fields?: [string, (row: Row) => any][];
};

/** From the script in private/, which a copy of the report lacks. */
interface Window { gaplensPrivate?: { rows: string; jpegs: Record<number, string> } }

/** From the bundle that library.py puts in the page. */
declare function vegaEmbed(target: Element, spec: object, options: object):
  Promise<{ view: { finalize(): void; signal(name: string, value: number): { runAsync(): Promise<void> }; toSVG(): Promise<string> } }>;
