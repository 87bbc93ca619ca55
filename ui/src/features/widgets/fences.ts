import type { Token } from 'marked';
import { lex } from '../../lib/markdown';

export type Fence = { type: 'html'; html: string } | { type: 'htmlfile'; path: string };

const OPENING = /(`{3}|~{3})[ \t]*html/i;
const CLOSING = /\n {0,3}(`{3,}|~{3,})\s*$/;

/** A fence that is empty, or was cut short, stays a code block. */
function fenceOf(token: Token): Fence | undefined {
  if (token.type !== 'code' || !CLOSING.test(token.raw)) return undefined;
  const body: string = token.text.trim();
  const tag: string | undefined = token.lang?.split(/\s/)[0].toLowerCase();
  if (body && tag === 'html') return { type: tag, html: body };
  if (body && tag === 'htmlfile') return { type: tag, path: body };
  return undefined;
}

/** Only fences at the top level count: one in a list or a quote is an example. */
export function widgetFences(markdown: string): Fence[] {
  if (!OPENING.test(markdown)) return [];
  return lex(markdown).flatMap((token) => fenceOf(token) ?? []);
}

export function withoutWidgetFences(markdown: string): string {
  if (!OPENING.test(markdown)) return markdown;
  return lex(markdown)
    .map((token) => (fenceOf(token) ? '\n' : token.raw))
    .join('')
    .trimEnd();
}
