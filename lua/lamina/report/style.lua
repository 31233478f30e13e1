-- The style sheet of a report.
return [[
:root { --ink: #1f2328; --soft: #59626d; --rule: #dde1e6; --tone: #3d5a78; --tint: #f3f6f9; }
* { box-sizing: border-box; }
html { -webkit-text-size-adjust: 100%; text-size-adjust: 100%; }
body {
  max-width: 62rem; margin: 0 auto; padding: 3.5rem 2rem 4rem; color: var(--ink); background: #fff;
  font: 1rem/1.55 system-ui, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", sans-serif;
  overflow-wrap: break-word;
}
h1, h2 { margin: 0; font-weight: 650; line-height: 1.25; letter-spacing: -0.012em; }
h1 { font-size: 1.9rem; }
h2 { font-size: 1.2rem; break-after: avoid; }
main > h2 { margin: 3rem 0 1rem; padding-top: 0.9rem; border-top: 1px solid var(--rule); }
p, ul { max-width: 46rem; margin: 0.75rem 0; }
ul { padding-left: 1.2rem; }
li { margin: 0.25rem 0; }
li::marker { color: var(--soft); }
header p { margin: 0.4rem 0 0; color: var(--soft); font-size: 1.05rem; }
.note, figcaption, dt, small { color: var(--soft); font-size: 0.85rem; }

.answer {
  margin: 2rem 0; padding: 1.4rem 1.75rem; border-top: 3px solid var(--tone);
  background: var(--tint); break-inside: avoid; print-color-adjust: exact;
}
.good { --tone: #14704f; --tint: #f1f8f4; }
.warning { --tone: #915c00; --tint: #fdf8ec; }
.bad { --tone: #b3321c; --tint: #fdf3f0; }
.status {
  margin: 0 0 0.4rem; color: var(--tone); font-size: 0.75rem; font-weight: 700;
  letter-spacing: 0.08em; text-transform: uppercase;
}
.answer h2 { max-width: 50rem; font-size: 1.45rem; }
.answer > :last-child { margin-bottom: 0; }
dl, dd { margin: 0; }
.figures {
  display: grid; grid-template-columns: repeat(auto-fit, minmax(9.5rem, 1fr)); gap: 1rem 1.5rem;
  margin: 1.25rem 0; padding-top: 1.1rem; border-top: 1px solid rgb(0 0 0 / 10%);
}
.figures b { font-size: 1.7rem; font-weight: 650; line-height: 1.3; letter-spacing: -0.02em; }
.figures small { display: block; }
.facts {
  display: grid; grid-template-columns: repeat(auto-fill, minmax(16rem, 1fr)); gap: 0 2.5rem;
  grid-auto-flow: dense; margin: 1rem 0; font-size: 0.85rem;
}
.facts div {
  display: flex; justify-content: space-between; gap: 1rem; padding: 0.35rem 0;
  border-bottom: 1px solid var(--rule); break-inside: avoid;
}
.facts .long { grid-column: 1 / -1; }
.facts dt { flex: none; max-width: 60%; }
.facts dd { min-width: 0; text-align: right; }

figure { margin: 1.75rem 0; break-inside: avoid; }
figcaption { max-width: 46rem; margin: 0.5rem 0; }
figcaption b { color: var(--ink); font-weight: 650; }
.plots { display: grid; grid-template-columns: repeat(var(--columns), minmax(0, 1fr)); gap: 1rem; }
.plots img { display: block; max-width: 100%; height: auto; }
.scroll { overflow-x: auto; }
table {
  min-width: min(100%, 32rem); border-collapse: collapse; border-block: 1.5px solid var(--ink);
  font-size: 0.9rem; font-variant-numeric: tabular-nums;
}
th, td { padding: 0.4rem 0.9rem; text-align: left; }
th { border-bottom: 1px solid var(--ink); font-weight: 650; vertical-align: bottom; }
td { vertical-align: top; }
tr + tr td { border-top: 1px solid var(--rule); }
tr > :first-child { padding-left: 0; }
tr > :last-child { padding-right: 0; }
.number { text-align: right; }
td.number { white-space: nowrap; }

@media screen and (max-width: 44rem) {
  body { padding: 1.75rem 1rem 2.5rem; }
  h1 { font-size: 1.5rem; }
  .answer { margin: 1.5rem -1rem; padding: 1.1rem 1rem; }
  .answer h2 { font-size: 1.2rem; }
  .figures b { font-size: 1.4rem; }
  .plots { grid-template-columns: minmax(0, 1fr); }
  table { font-size: 0.85rem; }
  th, td { padding-inline: 0.5rem; }
}
@page { margin: 18mm; }
@media print {
  html { font-size: 9.5pt; }
  body { max-width: none; padding: 0; }
  .scroll { overflow: visible; }
  tr { break-inside: avoid; }
}
]]
