import type { HLJSApi } from 'highlight.js';

let hljs = $state.raw<HLJSApi>();

/**
 * Code as escaped HTML with colour classes. Gives nothing for an unknown language, and until the
 * grammars have loaded, which happens on first use and is reactive.
 */
export function highlighted(code: string, language: string): string | undefined {
  if (!language) return undefined;
  if (!hljs) void import('highlight.js/lib/common').then((loaded) => (hljs = loaded.default));
  return hljs?.getLanguage(language) ? hljs.highlight(code, { language }).value : undefined;
}
