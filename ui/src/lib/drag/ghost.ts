import type { Point } from './scroll';

export interface Ghost {
  moveTo(point: Point): void;
  remove(): void;
}

/** A copy of the source that keeps its place under the pointer. */
export function createGhost(source: HTMLElement, grabbedAt: Point): Ghost {
  const box = source.getBoundingClientRect();
  const ghost = document.createElement('div');
  ghost.className = 'ui-drag-ghost';
  ghost.inert = true;
  ghost.setAttribute('aria-hidden', 'true');
  ghost.style.width = `${box.width}px`;
  ghost.append(source.cloneNode(true));
  document.body.append(ghost);
  return {
    moveTo({ x, y }) {
      ghost.style.translate = `${box.left + x - grabbedAt.x}px ${box.top + y - grabbedAt.y}px`;
    },
    remove: () => ghost.remove(),
  };
}
