// The shapes of what verifier/serve sends. Times are microseconds since 1970.

/**
 * @typedef {{name: string, shortName: string, value: string, help: string}} FilterHelp
 * @typedef {{logs: string[], filters: FilterHelp[], hasIndex: boolean, breakIn: string}} Setup
 * @typedef {string[]} Filter An option's name, and its value unless it is a flag.
 * @typedef {{filters: Filter[], breakIn: string, log: string, isOldestFirst: boolean, follows: boolean}} Query
 * @typedef {{filters: Filter[], breakIn: string, since: ?number, until: ?number, breakInTime: ?number,
 *   command: string, notes: string[]}} SettledView
 * @typedef {{log: string, logIndex: number, seq: string, trust: string, time: number, transport: string,
 *   severity: ?number, host: string, address: string, app: string, message: string, isCut: boolean,
 *   redacted: ?string}} Row
 * @typedef {{from: number, to: number}} Span
 * @typedef {Span & {step: number, bins: [number, number[]][]}} Histogram
 * @typedef {{total: number, values: [string, number][]}} Counts
 * @typedef {{entries: number, histogram: ?Histogram, logs: Counts, hosts: Counts, apps: Counts,
 *   severities: Counts, fields: {name: string, counts: Counts}[], searchedForFields: number}} Summary
 * @typedef {{log: string, kind: string, message: string, seqs: ?string}} Finding
 * @typedef {Span & {kind: string, text: string}} Mark
 * @typedef {{log: string, verdict: string, isComplete: boolean, mayBeCutShort: boolean, warnings: number,
 *   counts: number[],
 *   lastTrusted: ?number, findings: Finding[], findingCount: number, marks: Mark[], text: string}} Verdict
 * @typedef {{share: ?number, read: number}} Progress
 */
export {};
