// The shapes of what the server says, as in web/replies.py. Only the type check reads this file.

/** @typedef {[text: string, style: string][][]} Styled */
/** @typedef {Record<string, string>} Values Each path's text, as on the command line. */
/** @typedef {{message: string, code?: string, severity?: string, fix?: string, file?: string | null, line?: number | null}} Problem */
/** @typedef {{problems?: Problem[], refused?: string, needs?: string[], lost?: boolean}} Faults */
/**
 * @template T
 * @typedef {Partial<T> & Faults} Reply
 */

/**
 * @typedef {object} Control
 * @property {string} name
 * @property {string | null} [title]
 * @property {string} sort
 * @property {number | string | null} [low]
 * @property {number | string | null} [high]
 * @property {boolean} [many]
 * @property {string | null} [kind]
 * @property {string[] | null} [keys]
 * @property {string[]} choices
 * @property {string} default
 * @property {boolean} [required]
 * @property {boolean} [optional]
 * @property {boolean} [follows]
 */
/** @typedef {{name: string, title: string, pack: string, helper: boolean, words: string, inputs: Control[], plain?: boolean}} Rule */
/** @typedef {{name: string, title: string, fields: Control[], presets: {name: string, bare: string, title: string}[]}} Kind */

/** @typedef {{name: string, title: string, kind: string, glance: string[], values: Values}} Held */
/** @typedef {Held & {own_title: string, groups: string[], details: string[], holds: string[], inside: Held[]}} Card */
/** @typedef {{number: number, action: string, account: string, lines: string[], undone: boolean}} Logged */
/** @typedef {{log: Logged[], earlier: boolean}} Log */
/** @typedef {{rule: string, inputs: Values, presets: string[], notices: string[], dm: number, entry: Logged}} LastRoll */
/** @typedef {Log & {file: string, cards: Card[], notices: string[], problems: Problem[], undo?: boolean, redo?: boolean, last?: LastRoll}} Scene */
/** @typedef {{label: string, on: boolean}} Variant */
/**
 * @typedef {object} State
 * @property {string} stamp
 * @property {Rule[]} rules
 * @property {Record<string, Kind>} kinds
 * @property {string} title
 * @property {string[]} notices
 * @property {Problem[]} broken
 * @property {string[]} left_out
 * @property {Variant[]} variants
 * @property {string[]} files
 * @property {string} folder
 * @property {Scene | null} scene
 * @property {string[]} examples
 */

/** @typedef {{rule: string, inputs: Values, dm: string, words: string}} RollRequest */
/** @typedef {{headline: string, trace: Styled, detail: Styled, entry: Logged | null, kept?: string[]}} Rolled */
/** @typedef {{count: number, purpose: string, whose: string[], allowed: string, digits: boolean}} DiceWanted */
/** @typedef {{text: string, default: string, choices: string[], so_far: Styled}} AnswerWanted */
/** @typedef {{bars: {label: string, share: number, percent: string, exact: string}[], more: number, mean: string | null, notices: string[]}} Chart */
/** @typedef {{label: string, before: [number, string], after: [number, string], change: string}} Shift */
/** @typedef {{changes: Styled, notices: string[], shifts: Shift[], why_not: string, filled: Values}} Comparison */

/** What makes this file a module, so that its types can be imported. */
export const SHAPES = true;
