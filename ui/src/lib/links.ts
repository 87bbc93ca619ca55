let handler: ((url: string) => void) | undefined;

/** Says how links leave the window. The app calls this once, at start-up. */
export function setLinkHandler(open: (url: string) => void): void {
  handler = open;
}

export function isExternalLink(url: string): boolean {
  return /^(https?:\/\/|mailto:)/i.test(url);
}

export function openLink(url: string): void {
  if (isExternalLink(url)) handler?.(url);
}
