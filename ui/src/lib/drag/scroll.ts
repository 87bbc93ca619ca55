export interface Point {
  x: number;
  y: number;
}

const EDGE_PX = 48;
const PX_PER_MS = 0.9;

const AXES = [
  { axis: 'x', start: 'left', end: 'right', overflow: 'overflowX', offset: 'scrollLeft' },
  { axis: 'y', start: 'top', end: 'bottom', overflow: 'overflowY', offset: 'scrollTop' },
] as const;

/** From -1 at the start edge, through 0 in the middle, to 1 at the end edge. */
export function edgePull(position: number, start: number, end: number): number {
  const edge = Math.min(EDGE_PX, (end - start) / 3);
  const depth = (distance: number) => Math.min(1, Math.max(0, 1 - distance / edge));
  return depth(end - position) - depth(position - start);
}

/** On each axis, scrolls the innermost ancestor that is near an edge and can still move. */
export function scrollAtEdges(under: Element | null, point: Point, elapsedMs: number): void {
  for (const { axis, start, end, overflow, offset } of AXES) {
    for (let element = under; element; element = element.parentElement) {
      if (!/auto|scroll/.test(getComputedStyle(element)[overflow])) continue;
      const box = element.getBoundingClientRect();
      const pull = edgePull(point[axis], box[start], box[end]);
      const step = Math.round(pull * PX_PER_MS * elapsedMs);
      if (!step) continue;
      const before = element[offset];
      element[offset] += step;
      if (element[offset] !== before) break;
    }
  }
}
