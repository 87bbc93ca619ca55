import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

async function runAxe(scope) {
  const root = document.documentElement;
  const chosen = root.dataset.theme;
  const issues = [];
  for (const theme of ['light', 'dark']) {
    root.dataset.theme = theme;
    for (const animation of document.getAnimations())
      if (animation.effect.getComputedTiming().endTime < Infinity) animation.finish();
    // A theme changes only colours. Frames hold agents' own pages.
    const runOnly = theme === 'dark' ? ['color-contrast', 'link-in-text-block'] : undefined;
    const options = { runOnly, iframes: false, preload: false, resultTypes: ['violations'] };
    const { violations } = await window.axe.run(scope, options);
    for (const { id, nodes } of violations)
      for (const { impact, html, failureSummary } of nodes)
        if (['serious', 'critical'].includes(impact))
          issues.push({ rule: id, theme, html, why: failureSummary });
  }
  root.dataset.theme = chosen;
  return issues;
}

/** What axe rates serious or critical in the elements that `scope` selects, in either theme. */
export async function seriousIssues(app, scope = 'html') {
  if (!(await app.evaluate(() => 'axe' in window))) await app.evaluate(`() => { ${AXE}\n}`);
  return app.evaluate(runAxe, scope);
}
