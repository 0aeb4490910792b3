// The page's style sheet, for screen and paper.
#pragma once

#include <string_view>

namespace ratchetlog {

// Meaning is carried by words, borders and SVG fills, which print even when backgrounds do not.
inline constexpr std::string_view kStyleSheet = R"css(
:root { color-scheme: light; --ink: #1b232e; --soft: #556070; --line: #d5dae1; --alarm: #9c1c1c;
  --mono: ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace }
* { box-sizing: border-box }
html { font: 15px/1.5 system-ui, "Segoe UI", Helvetica, Arial, sans-serif; color: var(--ink); background: #fff }
body { max-width: 68rem; margin: 0 auto; padding: 2rem 2.2rem; overflow-wrap: anywhere }
h1, h2, h3, p, ul, figure, pre { margin: 0 }
h1 { font-size: 1.75rem; line-height: 1.2 }
h2 { font-size: 1.2rem; margin: 2.1rem 0 .7rem; padding-bottom: .3rem; border-bottom: 1px solid var(--ink) }
h3 { font-size: 1rem; margin: 1.3rem 0 .3rem }
section > p, .again p { margin: .6rem 0 }
ul { padding-left: 1.2rem }
li { margin: .25rem 0 }
a { color: inherit }
code, pre, .said { font-family: var(--mono); font-size: .82rem }
pre { padding: .8rem 1rem; border: 1px solid var(--line); background: #f6f7f9; white-space: pre-wrap }
header { display: flex; flex-wrap: wrap; gap: .4rem 2rem; justify-content: space-between; align-items: end;
  margin-bottom: 1.2rem }
header p, footer, figcaption, .aside { color: var(--soft); font-size: .85rem }
header > p { text-align: right }
header div p, th, .word { text-transform: uppercase; letter-spacing: .07em; font-weight: 700 }
footer { margin-top: 2.2rem; padding-top: .7rem; border-top: 1px solid var(--line) }
.time, .badge { white-space: nowrap }

.verdict { padding: 1rem 1.3rem 1.1rem; border: 1px solid var(--tone); border-left-width: .55rem }
.verdict.is-intact { --tone: #1c6b43; background: #f1f9f4 }
.verdict.is-exposed { --tone: #8a5a00; background: #fff9ea }
.verdict.is-tampered { --tone: var(--alarm); background: #fdf4f3 }
.word { color: var(--tone) }
.headline { margin: .15rem 0 .5rem; font-size: 1.35rem; line-height: 1.3; font-weight: 600 }
.cards { display: grid; grid-template-columns: repeat(4, 1fr); gap: .7rem; margin-top: .7rem }
.cards > div { display: flex; flex-direction: column; padding: .7rem .8rem; border: 1px solid var(--line) }
.cards b { font-size: 1.55rem; line-height: 1.35 }
.cards p { color: var(--soft); font-size: .8rem; line-height: 1.35 }
.cards .dates { margin-top: auto; padding-top: .4rem; color: var(--ink) }
.badge svg { width: 1.05em; height: 1.05em; margin-right: .45em; vertical-align: -.17em }

.patterns { position: absolute; width: 0; height: 0 }
rect.trusted { fill: #8fb3d1; stroke: #3f6f99 }
rect.suspect { fill: url(#suspect); stroke: #8a5a00 }
rect.post-compromise { fill: url(#post-compromise); stroke: #5b2a86 }
rect.tampered { fill: #8c1212; stroke: #4d0606 }
rect.stopped { fill: #fff; stroke: #39424e }
rect.crashed { fill: url(#crashed); stroke: #39424e }
.volume rect { stroke-width: .5 }
.chart { display: grid; grid-template-columns: max-content minmax(0, 1fr); column-gap: .7rem; font-size: 12px }
.chart > span { text-align: right; line-height: 24px }
.chart > svg { width: 0; min-width: 100% }
.chart svg { overflow: visible }
.chart text { fill: var(--soft); font-size: 11px }
.chart .flag { fill: var(--ink); font-size: 12px; font-weight: 700 }
.volume { height: 158px }
.lane { height: 24px; border-bottom: 1px solid #e9ecf0 }
.axis { height: 34px; border-top: 1px solid var(--soft) }
.axis line { stroke: var(--soft) }
.rule { stroke: var(--line) }
.cut { stroke: var(--soft); stroke-width: 3; stroke-dasharray: 2 4 }
.break-in { stroke: var(--ink); stroke-width: 2 }
figcaption { margin-top: .5rem }

.finding { margin: .9rem 0; padding-left: .9rem; border-left: 3px solid var(--alarm) }
.finding h3 { margin: 0 }
.finding h3 code { margin-left: .4rem; color: var(--soft); font-weight: 400 }
.finding li { font-size: .9rem }
table { width: 100%; margin: .7rem 0; border-collapse: collapse; font-size: .85rem }
th { color: var(--soft); font-size: .7rem; text-align: left; white-space: nowrap }
th, td { padding: .3rem .8rem .3rem 0; border-bottom: 1px solid var(--line); vertical-align: baseline }
.hashes th:first-child { width: 40% }
.warnings th:first-child { width: 24% }
.entries td:first-child { padding-left: .4rem; white-space: nowrap }
.entries th:last-child { width: 100% }
.said { overflow: hidden; white-space: pre-wrap }
.source { color: var(--soft) }
.tag { padding: 0 .35em; border: 1px solid var(--soft); border-radius: 3px; font: .75rem system-ui, sans-serif;
  white-space: nowrap }
tr.is-tampered { background: #fdf4f3; font-weight: 700 }
.entries .skip td { color: var(--soft); font-style: italic; text-align: center }
.entries .alarm td { border-block: 2px solid var(--ink); font-weight: 700; text-align: center; white-space: normal }

@media screen and (max-width: 46rem) {
  body { padding: 1rem }
  header > p { text-align: left }
  .headline { font-size: 1.15rem }
  .cards { grid-template-columns: 1fr 1fr }
  .cards .time { white-space: normal }
  .chart { grid-template-columns: minmax(0, 1fr) }
  .chart > span { text-align: left; line-height: 14px; padding-top: 4px }
  .chart > span:last-of-type, .spare { display: none }
  .chart > .volume { grid-area: 1 / 1 }
  .chart > .volume:first-child { z-index: 1; min-width: 1px; paint-order: stroke; stroke: #fff; stroke-width: 3 }
  .chart > .volume:first-child text { text-anchor: start }
  .volume rect { stroke-width: 0 }
  th, td .time { white-space: normal }
  #downtime td:not(.said) { overflow-wrap: break-word }
  .entries thead, .warnings thead { display: none }
  .entries tr, .warnings tr { display: flex; flex-wrap: wrap; padding: .3rem 0; border-bottom: 1px solid var(--line) }
  .entries td, .entries td:first-child, .warnings td { padding: 0 .6rem 0 0; border: 0 }
  .entries td:last-child, .warnings td:last-child { width: 100% }
}
@page { margin: 16mm 14mm; @bottom-right { content: "Page " counter(page) " of " counter(pages); font: 8pt sans-serif } }
@media print {
  html { font-size: 9.2pt }
  body { max-width: none; padding: 0 2px }
  h2, h3, h2 + p, .alarm { break-after: avoid }
  figure, tr, li, .verdict, .cards, .finding, .again { break-inside: avoid }
  footer { break-before: avoid }
  a { text-decoration: none }
}
)css";

}  // namespace ratchetlog
