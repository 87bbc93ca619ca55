type ImageLoader = (placeholder: HTMLButtonElement, url: string, alt: string) => unknown;

let handler: ((url: string) => void) | undefined;
let imageLoader: ImageLoader | undefined;

/** Says how links leave the window. The app calls this once, at start-up. */
export function setLinkHandler(open: (url: string) => void): void {
  handler = open;
}

/** Says how a remote image that a person asked for is shown. The app calls this once, at start-up. */
export function setImageLoader(load: ImageLoader): void {
  imageLoader = load;
}

export function isExternalLink(url: string): boolean {
  return /^(https?:\/\/|mailto:)/i.test(url);
}

/** The host that an http or https address really names. */
export function webHost(url: string): string | undefined {
  return isExternalLink(url) && URL.canParse(url) ? new URL(url).host || undefined : undefined;
}

export function openLink(url: string): void {
  if (isExternalLink(url)) handler?.(url);
}

export const loadImage: ImageLoader = (...image) => imageLoader?.(...image);
