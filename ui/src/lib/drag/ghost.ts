import type { Point } from './scroll';

const WIDEST_PX = 300;
const TRAIL_PX = 14;

export interface Ghost {
  moveTo(point: Point): void;
  remove(): void;
}

/** A copy of the source that keeps its place under the pointer. */
export function createGhost(source: HTMLElement, grabbedAt: Point): Ghost {
  const box = source.getBoundingClientRect();
  // A wide row would hide the target, so its copy is narrowed and trails the pointer.
  const offset =
    box.width > WIDEST_PX
      ? { x: TRAIL_PX, y: TRAIL_PX }
      : { x: box.left - grabbedAt.x, y: box.top - grabbedAt.y };
  const ghost = document.createElement('div');
  ghost.className = 'ui-drag-ghost';
  ghost.inert = true;
  ghost.setAttribute('aria-hidden', 'true');
  ghost.style.width = `${Math.min(box.width, WIDEST_PX)}px`;
  ghost.append(source.cloneNode(true));
  document.body.append(ghost);
  return {
    moveTo({ x, y }) {
      ghost.style.translate = `${x + offset.x}px ${y + offset.y}px`;
    },
    remove: () => ghost.remove(),
  };
}
