// The style sheets. Backgrounds are GitHub's own, so that a chart sits in a README without a frame.
#pragma once

namespace switchblas::report {

// Wins are blue and losses orange, which most colour-blind readers can tell apart.
constexpr const char* kChartStyle = R"css(
:root { --paper: #ffffff; --ink: #1f2328; --faint: #59636e; --grid: #dde2e7;
        --win: #0969da; --loss: #c24e00; --fail: #cf0f3f }
@media (prefers-color-scheme: dark) {
  :root { --paper: #0d1117; --ink: #e6edf3; --faint: #9aa4af; --grid: #2a313a;
          --win: #58a6ff; --loss: #f7953d; --fail: #ff6b8b }
}
:root { font: 13px system-ui, "Segoe UI", Helvetica, Arial, sans-serif; color: var(--ink) }
.win { color: var(--win) } .loss { color: var(--loss) } .fail { color: var(--fail) }
.faint { color: var(--faint) } .strong { font-weight: 600 }
.chart { font-size: 13px }
text, .dot, .bar, .cell { fill: currentColor }
text.faint { font-size: 12px } .middle { text-anchor: middle } .end { text-anchor: end }
.title { font-size: 16px } .paper { fill: var(--paper) }
.dot { opacity: .75 } .bar { opacity: .2 }
.grid { fill: none; stroke: var(--grid) } .rule { stroke: var(--faint) }
.mean { stroke: var(--ink); stroke-width: 2 }
)css";

constexpr const char* kPageStyle = R"css(
:root { color-scheme: light dark; background: var(--paper) }
body { max-width: 1200px; margin: 0 auto; padding: 16px; font-size: 15px; line-height: 1.5;
       overflow-wrap: anywhere }
h1 { font-size: 26px; line-height: 1.25 } h2 { font-size: 20px; margin: 40px 0 8px }
p { max-width: 760px; margin: 8px 0 } a { color: var(--win) }
nav, .legend { display: flex; flex-wrap: wrap; gap: 2px 18px; margin: 12px 0; padding: 0;
               list-style: none }
.legend i { display: inline-block; width: 11px; height: 11px; margin-right: 6px;
            border-radius: 50%; background: currentColor }
.legend .ring { box-sizing: border-box; background: none; border: 1.5px solid var(--faint) }
.totals { display: grid; grid-template-columns: repeat(auto-fit, minmax(130px, 1fr)); gap: 12px }
.totals div { border: 1px solid var(--grid); border-radius: 8px; padding: 10px 14px }
.totals b { display: block; font-size: 28px }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(280px, 1fr)); gap: 16px }
figure { margin: 0; max-width: 420px }
.roof { stroke: var(--ink); stroke-width: 1.2 } .dashed { stroke-dasharray: 4 3 }
.rival { fill: var(--paper); stroke: var(--faint); stroke-width: .8 }
.cell { shape-rendering: crispEdges } .dot:hover, .cell:hover { color: var(--ink) }
.c0 { color: #2f7de1 } .c1 { color: #2fb68e } .c2 { color: #b07be8 } .c3 { color: #e0c530 }
.c4 { color: #7fd0f0 } .c5 { color: #f0a0c0 } .c6 { color: #5c7a29 } .c7 { color: #8c959f }
.scroll { overflow-x: auto; margin: 12px 0 }
table { border-collapse: collapse; min-width: 100%; font-size: 13px; white-space: nowrap;
        font-variant-numeric: tabular-nums }
th, td { padding: 3px 7px; border-bottom: 1px solid var(--grid); text-align: right }
th { color: var(--faint); font-weight: 600 } .text { text-align: left }
)css";

}  // namespace switchblas::report
