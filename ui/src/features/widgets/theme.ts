import { colourOf, isDark } from '../../lib/dark';

export interface WidgetTheme {
  dark: boolean;
  colours: Record<string, string>;
}

const TOKENS = {
  '--wick-bg': '--card',
  '--wick-surface': '--sidebar',
  '--wick-fg': '--text',
  '--wick-muted': '--muted',
  '--wick-border': '--line-strong',
  '--wick-accent': '--accent',
};

/** Reactive. The colours are resolved, so that a widget can hand them to a canvas. */
export function widgetTheme(): WidgetTheme {
  const colours = Object.entries(TOKENS).map(([name, token]) => [name, colourOf(token)]);
  return { dark: isDark(), colours: Object.fromEntries(colours) };
}
