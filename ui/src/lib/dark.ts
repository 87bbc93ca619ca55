import { createSubscriber, MediaQuery } from 'svelte/reactivity';

const root = document.documentElement;
let system: MediaQuery | undefined;

const followSetting = createSubscriber((update) => {
  const observer = new MutationObserver(update);
  observer.observe(root, { attributeFilter: ['data-theme'] });
  return () => observer.disconnect();
});

/** Whether the window is dark now. Reactive. */
export function isDark(): boolean {
  followSetting();
  system ??= new MediaQuery('prefers-color-scheme: dark');
  return root.dataset.theme === 'dark' || (root.dataset.theme !== 'light' && system.current);
}

/** What a colour token such as `--text` comes to in the present theme. */
export function colourOf(token: string): string {
  const probe = document.head.appendChild(document.createElement('meta'));
  probe.style.color = `var(${token})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}
