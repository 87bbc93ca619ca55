import DOMPurify from 'dompurify';
import { Marked } from 'marked';
import { isExternalLink } from './links';

const marked = new Marked({
  gfm: true,
  breaks: true,
  // With no HTML tokens, tags are escaped like any other text.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    link({ href, tokens }) {
      return isExternalLink(href) ? false : this.parser.parseInline(tokens);
    },
    // Fetching an image would tell its host what the model put in the address.
    image({ href, raw, text }) {
      const label = `Image: ${text || href}`;
      const tokens = [{ type: 'text', raw, text: label }];
      return this.link({ type: 'link', raw, href, text: label, tokens });
    },
  },
});

const ALLOWED = {
  ALLOWED_TAGS:
    'a blockquote br code del em h1 h2 h3 h4 h5 h6 hr input li ol p pre strong table tbody td th thead tr ul'.split(
      ' ',
    ),
  ALLOWED_ATTR: ['align', 'checked', 'class', 'disabled', 'href', 'start', 'type'],
  ALLOW_DATA_ATTR: false,
};

/** Unsanitised HTML for each top-level block, so a streamed reply redraws only its last one. */
export function markdownBlocks(text: string): string[] {
  return marked
    .lexer(text)
    .map((token) => marked.parser([token]))
    .filter(Boolean);
}

export function sanitize(html: string): string {
  return DOMPurify.sanitize(html, ALLOWED);
}
